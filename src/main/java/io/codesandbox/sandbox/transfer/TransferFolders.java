package io.codesandbox.sandbox.transfer;

import io.codesandbox.config.SandboxProperties;
import java.nio.file.Path;
import java.util.Optional;

/** The folders of the user's that the operator has opened. A direction with no folder is turned off. */
public record TransferFolders(Optional<Path> imports, Optional<Path> exports) {
    public static TransferFolders of(SandboxProperties all) {
        return new TransferFolders(all.importFolder(), all.exportFolder());
    }
}
