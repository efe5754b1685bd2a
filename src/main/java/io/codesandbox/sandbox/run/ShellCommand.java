package io.codesandbox.sandbox.run;

import static io.codesandbox.model.SandboxException.invalidRequest;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What run_command was asked to run.
 *
 * @param folder where it starts
 * @param variables added to the sandbox's own
 */
public record ShellCommand(String text, WorkspacePath folder, Map<String, String> variables) {
    /** Linux takes no longer argument. */
    private static final int MAX_BYTES = 128 * Sizes.KIB - 1;

    private static final int MAX_VARIABLES = 256;
    private static final Pattern NAME = Pattern.compile("[^=\\x00]++");

    public ShellCommand {
        require(!text.isBlank(), "command is empty.");
        require(!text.contains("\0"), "command must not hold NUL.");
        require(
                Utf8.size(text) <= MAX_BYTES,
                "command must be under 128 KiB. Put it in a file with write_files, and run that.");
        require(variables.size() <= MAX_VARIABLES, "env must have at most " + MAX_VARIABLES + " entries.");
        long size = 0;
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            require(NAME.matcher(variable.getKey()).matches(), "env has a name that is empty, or holds = or NUL.");
            require(!variable.getValue().contains("\0"), "env has a value that holds NUL.");
            size += Utf8.size(variable.getKey()) + 1L + Utf8.size(variable.getValue());
        }
        require(size <= MAX_BYTES, "env must be under 128 KiB in all. Put larger input in a file.");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw invalidRequest(otherwise);
        }
    }

    public static SandboxException noShell(SandboxProfile profile) {
        return invalidRequest("Profile '%s' has no bash. For run_command, call create_sandbox with profile '%s'."
                .formatted(profile.name(), BuiltInImage.TOOLBOX.profileName()));
    }

    @Override
    public String toString() {
        return "ShellCommand"; // the text and the variables may hold secrets
    }
}
