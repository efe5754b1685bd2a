package io.codesandbox.sandbox.transfer;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.project.ImportFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The folders of the user's that the operator has opened. A direction with no folder is turned off. */
public record TransferFolders(Optional<ImportFolder> imports, Optional<ExportFolder> exports) {
    public static TransferFolders of(SandboxProperties all) {
        List<String> secrets = all.secretFiles();
        Optional<ImportFolder> project = all.importProject()
                ? Optional.of(new ImportFolder(Path.of("").toAbsolutePath(), true, secrets))
                : Optional.empty();
        return new TransferFolders(
                all.importFolder()
                        .map(folder -> new ImportFolder(folder, false, secrets))
                        .or(() -> project),
                all.exportFolder().map(folder -> new ExportFolder(folder, all.exportDir(), all.makesExportFolder())));
    }
}
