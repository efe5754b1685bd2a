package io.codesandbox.sandbox.run.hints;

import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.supervisor.Supervisor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What to tell the model about work that was stopped, killed or lost: what is gone, and what would have kept it. */
public final class SurvivalHints {
    /** For a timeout that {@code fail-closed} answers by removing the session. */
    public static final String SESSION_REMOVED = """
        The timeout removed the session, with its files and variables. Start again with a larger timeout_seconds. \
        Had the user set code-sandbox.fail-closed=false, as the agent profile does, it would have been kept.""";

    public static final String COULD_BE_A_JOB =
            "For longer work, raise timeout_seconds or use run_command with background.";

    public static final String NO_LOCALHOST = """
        This sandbox is a Pod with a network interface, so programs are denied network sockets, even for localhost. \
        Use a Unix socket in /tmp.""";

    private static final Pattern DENIED = Pattern.compile("EACCES|Permission denied");
    private static final Pattern NETWORKING =
            Pattern.compile("(?i)socket|listen|connect|urlopen|/dev/tcp|fetch failed");

    private SurvivalHints() {}

    static List<String> ofRun(
            SandboxProfile profile, Supervisor.Mode mode, Supervisor.Exit exit, Set<Language> lost, String errorText) {
        List<String> hints = new ArrayList<>();
        if (!lost.isEmpty()) {
            hints.add(variablesLost(profile, lost));
        } else if (mode == Supervisor.Mode.CELL
                && exit.interpreter() != Supervisor.Interpreter.NONE
                && (exit.ending() == Supervisor.Ending.TIMEOUT || exit.ending() == Supervisor.Ending.OUTPUT_LIMIT)) {
            hints.add("The cell was interrupted. Its variables and files are kept, as far as it got.");
        }
        if (exit.ending() == Supervisor.Ending.PROCESS_LIMIT) {
            hints.add(processLimit(profile));
        }
        if (exit.remarks().contains(Supervisor.Remark.LEFT_BEHIND)) {
            hints.add(
                    mode == Supervisor.Mode.JOB
                            ? "Processes that the job left behind were killed when it ended. A background command needs no '&'."
                            : "Processes that it left behind were killed. To keep one running, use run_command with background and a session_id.");
        }
        if (exit.remarks().contains(Supervisor.Remark.NO_LOCALHOST)
                && DENIED.matcher(errorText).find()
                && NETWORKING.matcher(errorText).find()) {
            hints.add(NO_LOCALHOST);
        }
        return hints;
    }

    public static String processLimit(SandboxProfile profile) {
        return "Nothing was started, because the sandbox's %d processes and threads are all in use. Stop a job with check_job, or end what earlier cells started."
                .formatted(profile.resources().pids());
    }

    public static String variablesLost(SandboxProfile profile, Set<Language> lost) {
        if (profile.languages().size() == 1) {
            return "The interpreter ended, so the variables of earlier cells are lost.";
        }
        String which = profile.languages().stream()
                .filter(lost::contains)
                .map(Language::id)
                .collect(Collectors.joining(" and "));
        return "The interpreter ended, so the variables of earlier " + which + " cells are lost.";
    }
}
