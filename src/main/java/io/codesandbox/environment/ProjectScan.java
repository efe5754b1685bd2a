package io.codesandbox.environment;

import io.codesandbox.environment.ecosystems.ProjectFiles;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.scan.ProjectScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Lists a project's files as the project sandbox has them. */
final class ProjectScan implements ProjectScanner.Listener {
    private final List<String> files = new ArrayList<>();

    private ProjectScan() {}

    static ProjectFiles of(ImportFolder folder) throws IOException {
        ProjectScan scan = new ProjectScan();
        ProjectScanner scanner = new ProjectScanner(folder, (path, isFolder) -> false, scan);
        scanner.scan(new CallContext());
        ProjectView view = scanner.project();
        view.repositories().releaseFiles();
        return new ProjectFiles(
                view.folder().root(),
                scan.files,
                path -> view.visibility().whyWithheld(path, false).isPresent());
    }

    @Override
    public void file(WorkspacePath path) {
        files.add(path.value());
    }

    @Override
    public void folder(WorkspacePath path, boolean exists) {}

    @Override
    public void cannotBeCopied(String path, String reason) {}
}
