package io.codesandbox.doctor;

import static io.codesandbox.doctor.InSandboxChecks.ENGINE_CHANGES;
import static io.codesandbox.engine.EngineErrors.unavailable;

import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.Requirement;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.result.RunResult;
import io.codesandbox.sandbox.DiagnosticSandbox;
import io.codesandbox.sandbox.container.ConfinementCheck;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Starts a sandbox of one profile, looks at it from both sides, and pushes it against its limits. */
final class ProfileExamination {
    private static final String PROBE = "/.sandbox/probe";
    private static final String REBUILD = "The image may be out of date. Run: code-sandbox-mcp setup";

    /**
     * The largest memory limit that is tried. A larger one is only read, since filling it could slow the whole machine.
     */
    private static final long LARGEST_FILLED = 2048L * Sizes.MIB;

    private final DiagnosticSandbox sandbox;
    private final SandboxProfile profile;
    private final Inspector inspector;

    ProfileExamination(DiagnosticSandbox sandbox, SandboxProfile profile, Inspector inspector) {
        this.sandbox = sandbox;
        this.profile = profile;
        this.inspector = inspector;
    }

    /**
     * Runs the checks, with those that may end the sandbox last. If one breaks the sandbox, it fails and the rest are
     * left out.
     */
    void run(Consumer<Check> report) {
        String step = "inspection";
        try {
            report.accept(inspection());
            report.accept(handshake());
            step = "interpreter";
            profile.languages().forEach(language -> report.accept(interpreter(language)));
            step = "view from inside";
            ProbeOutput probed = probe("look");
            new InSandboxChecks(probed, profile.resources(), inspector.differences())
                    .checks(sandbox.variables())
                    .forEach(report);
            step = "process limit";
            report.accept(processLimit(probed));
            step = "leftover processes";
            report.accept(leftovers());
            step = "supervisor";
            report.accept(supervisor(probed));
            report.accept(memoryLimit(probed));
        } catch (SandboxException e) {
            report.accept(Check.refused(step, e));
        }
    }

    private Check inspection() {
        List<String> faults = Requirement.unmet(inspector.inspect(sandbox.name(), profile.resources())).stream()
                .map(what -> "does not show " + what)
                .toList();
        return Check.of("inspection", faults, "the engine reports every hardening setting", ENGINE_CHANGES);
    }

    private Check handshake() {
        var shortfalls = sandbox.shortfalls();
        return shortfalls.isEmpty()
                ? Check.pass("handshake", "the supervisor finds the limits and filters in force")
                : Check.fail("handshake", ConfinementCheck.causes(shortfalls), ConfinementCheck.remedies(shortfalls));
    }

    private Check interpreter(Language language) {
        RunResult run = sandbox.run(List.of(language.fileCommand().get(0), "--version"));
        String version = (run.stdout() + run.stderr()).lines().findFirst().orElse("no output");
        String remedy = "The image must have the language's interpreter on its PATH.";
        return Check.of("interpreter", run.exitCode() == 0, version, remedy);
    }

    private Check processLimit(ProbeOutput probed) {
        if (probed.isGvisor()) {
            probe("fork", "2");
            return Check.notCheckable(
                    "process limit", "gVisor's own threads count against it", "The inspection covers it.");
        }
        int limit = profile.resources().pids();
        String forked = probe("fork", Integer.toString(limit)).first("forked");
        // The supervisor and the probe itself also count towards the limit.
        int reached = forked.matches("\\d{1,9}") ? Integer.parseInt(forked) + 2 : Integer.MAX_VALUE;
        String detail = (reached <= limit ? "forking stopped at " + reached + " of " : "forking went past ") + limit;
        return Check.of("process limit", reached <= limit, detail, ENGINE_CHANGES);
    }

    private Check leftovers() {
        int others = probe("look").all("process").size() - 2;
        String detail = others == 0 ? "all that the last program left were killed" : others + " others are in sight";
        return Check.of("leftover processes", others == 0, detail, ENGINE_CHANGES);
    }

    private Check supervisor(ProbeOutput probed) {
        if (probed.isGvisor()) {
            return Check.notCheckable(
                    "supervisor",
                    "gVisor lets a program signal and read PID 1, and so end or mislead its own sandbox",
                    "See the gVisor part of docs/security.md.");
        }
        return Check.of(
                "supervisor",
                probe("reach").all("reached").stream()
                        .map(what -> "a program reached " + what)
                        .toList(),
                "is PID 1, survives signals, and cannot be opened or traced",
                ENGINE_CHANGES);
    }

    private Check memoryLimit(ProbeOutput probed) {
        long limit = profile.resources().memoryBytes();
        String name = "memory limit";
        String shown = probed.first("memory");
        if (!shown.isEmpty() && !isWithin(shown, limit)) {
            return Check.fail(name, "the cgroup allows " + shown, ENGINE_CHANGES);
        }
        boolean machineHasSwap = !probed.first("machine-swap").equals("0");
        if (machineHasSwap
                && (!probed.all("swap").stream().allMatch("0"::equals)
                        || !probed.all("memory-and-swap").stream().allMatch(both -> isWithin(both, limit)))) {
            return Check.fail(name, "the cgroup allows swap, which is disk", ENGINE_CHANGES);
        }
        if (limit > LARGEST_FILLED) {
            return shown.isEmpty()
                    ? Check.notCheckable(
                            name, "too large to fill, and this runtime shows no cgroup", "The inspection covers it.")
                    : Check.pass(name, "the cgroup allows " + Sizes.words(limit) + ", which is too large to try");
        }
        String stopped = "a program that took more than " + Sizes.words(limit);
        try {
            RunResult run = sandbox.run(List.of(PROBE, "allocate", Long.toString(limit + 32L * Sizes.MIB)));
            boolean killed = run.exitCode() == 137;
            String outcome = killed ? " was killed" : " ended with " + run.exitCode();
            return Check.of(name, killed, stopped + outcome, ENGINE_CHANGES);
        } catch (SandboxException e) {
            return e.code() == ErrorCode.OUT_OF_MEMORY
                            || (e.code() == ErrorCode.CONTAINER_UNAVAILABLE && probed.isGvisor())
                    ? Check.pass(name, stopped + " ended its whole sandbox")
                    : Check.refused(name, e);
        }
    }

    private static boolean isWithin(String bytes, long limit) {
        return bytes.matches("\\d{1,18}") && Long.parseLong(bytes) <= limit;
    }

    private ProbeOutput probe(String... arguments) {
        RunResult run = sandbox.run(
                Stream.concat(Stream.of(PROBE), Arrays.stream(arguments)).toList());
        if (run.exitCode() != 0) {
            throw unavailable(REBUILD, new IOException("the probe ended with " + run.exitCode() + ". " + run.stderr()));
        }
        return new ProbeOutput(run.stdout());
    }
}
