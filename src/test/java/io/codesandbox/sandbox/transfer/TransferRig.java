package io.codesandbox.sandbox.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.HostFile;
import io.codesandbox.project.PatternList;
import io.codesandbox.project.ProjectView;
import io.codesandbox.sandbox.FakeWorkspaceFiles;
import io.codesandbox.sandbox.SandboxRig;
import io.codesandbox.support.PlainFiles;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Imports and exports between real folders and a workspace in memory. */
final class TransferRig {
    final Path project;
    private final Path top;
    private final SandboxRig rig;
    private final SessionId session;
    private final TransferFolders folders;

    /** The project is the export folder too. */
    TransferRig(Path top, String... settings) throws IOException {
        this.top = top;
        this.project = Files.createDirectory(top.toRealPath().resolve("project"));
        this.rig = new SandboxRig(
                top,
                Stream.concat(
                                Stream.of("import-dir=" + project, "export-dir=" + project, "lenient=true"),
                                Stream.of(settings))
                        .toArray(String[]::new));
        this.session = new SessionId(rig.service.create(null, new CallContext()).sessionId());
        this.folders = TransferFolders.of(rig.settings);
    }

    String onHost(String script) {
        return Shell.in(project, script);
    }

    Map<String, byte[]> sandbox() {
        return rig.supervisor().files().contents;
    }

    void write(String path, String text) {
        sandbox().put(path, text.getBytes(UTF_8));
    }

    TransferReport.Result importAll(String... exclude) {
        return importFiles(new CallContext(), List.of("."), exclude);
    }

    TransferReport.Result importFiles(CallContext call, List<String> paths, String... exclude) {
        return importFiles(call, true, paths, exclude);
    }

    FakeWorkspaceFiles store() {
        return rig.supervisor().files();
    }

    TransferReport.Result importFiles(CallContext call, boolean overwrite, List<String> paths, String... exclude) {
        var request = new Import.Request(
                parse(paths),
                PatternList.exclusions(List.of(exclude), folders.imports().orElseThrow()),
                overwrite);
        return rig.service.withProject(
                session, call, (workspace, link) -> Import.run(folders, request, workspace, link, call));
    }

    /** Imports one file, and runs the script between the walk's look at it and its reading. */
    void importAround(String file, String script) {
        CallContext call = new CallContext();
        rig.service.withProject(session, call, (workspace, link) -> {
            TransferReport report = new TransferReport(workspace.limits().transfers());
            workspace.inBatch(true, report::passOver, batch -> {
                try (ProjectView view = folders.imports().orElseThrow().open();
                        ImportedFiles imported = new ImportedFiles(view, link, Optional.empty(), call);
                        ImportUpload upload =
                                new ImportUpload(view.folder(), workspace, batch, imported, true, report, call)) {
                    Path place = project.resolve(file);
                    upload.addFile(SandboxRig.path(file), new HostFile(place, PlainFiles.attributes(place)));
                    onHost(script);
                    upload.readRemainingSmallFiles();
                    upload.finish(List.of());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            return report;
        });
    }

    TransferReport.Result export(boolean overwrite, String... paths) {
        var request = new Export.Request(parse(List.of(paths)), overwrite);
        return rig.files(session, workspace -> Export.run(folders, request, workspace, new CallContext()));
    }

    private static List<WorkspacePath> parse(List<String> paths) {
        return paths.stream()
                .map(path -> PathRules.ANY_SPELLING.orRoot(path, "paths"))
                .toList();
    }

    /** Runs a script on a copy of the workspace. */
    String inSandbox(String script) throws IOException {
        Path copy = Files.createTempDirectory(top, "sandbox");
        for (Map.Entry<String, byte[]> file : sandbox().entrySet()) {
            Path place = copy.resolve(file.getKey());
            Files.createDirectories(place.getParent());
            Files.write(place, file.getValue());
            if (place.endsWith(".git/HEAD")) {
                Files.createDirectories(place.resolveSibling("objects"));
                Files.createDirectories(place.resolveSibling("refs"));
            }
            Instant modified = rig.supervisor().files().times.get(file.getKey());
            if (modified != null) {
                Files.setLastModifiedTime(place, FileTime.from(modified));
            }
        }
        return Shell.in(copy, script);
    }
}
