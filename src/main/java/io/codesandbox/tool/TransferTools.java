package io.codesandbox.tool;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.mcp.binding.Range;
import io.codesandbox.mcp.binding.RootsListener;
import io.codesandbox.mcp.binding.ToolBean;
import io.codesandbox.mcp.binding.ToolCall;
import io.codesandbox.mcp.binding.ToolHints;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.ImportFolder;
import io.codesandbox.project.PatternList;
import io.codesandbox.sandbox.SandboxService;
import io.codesandbox.sandbox.sync.ProjectLink;
import io.codesandbox.sandbox.transfer.Export;
import io.codesandbox.sandbox.transfer.Import;
import io.codesandbox.sandbox.transfer.TransferFolders;
import io.codesandbox.sandbox.transfer.TransferReport;
import io.codesandbox.sandbox.transfer.listing.ImportListing;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.sandbox.workspace.FileResults;
import io.codesandbox.sandbox.workspace.Workspace;
import io.codesandbox.support.Threads;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.stereotype.Component;

/** Copying between a workspace and the folders that the operator names. A tool is offered only with its folder. */
@Component
class TransferTools implements ToolBean, InitializingBean {
    private static final String PATHS =
            "1 to 100 files or folders, at the same relative path on both sides. '.' is everything.";

    record ImportRequest(
            @ToolParam(description = ToolDescriptions.SESSION_ID)
            String sessionId,

            @ToolParam(description = PATHS) @Range(min = 1, max = "100")
            List<String> paths,

            @ToolParam(required = false, description = "Globs to leave out, as in .gitignore.")
            @Range(min = 0, max = "100")
            @Nullable
            List<String> exclude,

            @ToolParam(required = false, description = ToolDescriptions.OVERWRITE) @Nullable
            Boolean overwrite) {}

    record ExportRequest(
            @ToolParam(description = ToolDescriptions.SESSION_ID)
            String sessionId,

            @ToolParam(description = PATHS) @Range(min = 1, max = "100")
            List<String> paths,

            @ToolParam(required = false, description = ToolDescriptions.OVERWRITE) @Nullable
            Boolean overwrite) {}

    record ListRequest(
            @ToolParam(required = false, description = "A folder. Default '.'.") @Nullable
            String path,

            @ToolParam(required = false, description = "A glob, such as *.csv.") @Nullable
            String pattern) {}

    private final SandboxService sandboxes;
    private final TransferFolders folders;
    private final PathRules rules;

    TransferTools(SandboxService sandboxes, TransferFolders folders, FileLimits limits) {
        this.sandboxes = sandboxes;
        this.folders = folders;
        this.rules = limits.paths();
    }

    @Override
    public void afterPropertiesSet() {
        folders.exports().ifPresent(folder -> Threads.start("clean-exports", folder::removeAbandonedFiles));
    }

    @Override
    public Optional<RootsListener> rootsListener() {
        return folders.imports().map(imports -> new ProjectRoots(imports.location(), sandboxes::awaitsResuming));
    }

    @Override
    public boolean offers(String tool) {
        return (tool.equals("export_files") ? folders.exports() : folders.imports()).isPresent();
    }

    @ToolHints(title = "List imports", readOnly = true)
    @Tool(name = "list_imports", description = "Lists the user's files that import_files can copy.")
    FileResults.Listed listImports(ListRequest request, ToolCall call) {
        ImportFolder folder = folders.imports().orElseThrow();
        WorkspacePath path = folder.parse(requireNonNullElse(request.path(), "."), "path", rules);
        String pattern = request.pattern();
        FileResults.Listed listed = ImportListing.run(
                folder, path, pattern == null ? null : PatternList.typed(pattern, "pattern"), call.call());
        call.countFiles(listed.files().size());
        return listed;
    }

    @ToolHints(title = "Import files")
    @Tool(name = "import_files", description = """
        Copies files from the user's {import_folder} folder into a sandbox, up to the workspace's size. Use it for code \
        and data, which then do not pass through you.""")
    TransferReport.Result importFiles(ImportRequest request, ToolCall call) {
        ImportFolder folder = folders.imports().orElseThrow();
        Import.Request checked = new Import.Request(
                parseEach(request.paths(), "paths", (text, field) -> folder.parse(text, field, rules)),
                PatternList.exclusions(requireNonNullElse(request.exclude(), List.of()), folder),
                requireNonNullElse(request.overwrite(), false));
        return transfer(
                request.sessionId(),
                call,
                (workspace, link) -> Import.run(folders, checked, workspace, link, call.call()));
    }

    @ToolHints(title = "Export files", destructive = true)
    @Tool(name = "export_files", description = """
        Copies files from a sandbox into the user's export folder, where they outlive it; tell the user its location. \
        Dot-files, links and executable bits are not exported.""")
    TransferReport.Result exportFiles(ExportRequest request, ToolCall call) {
        Export.Request checked = new Export.Request(
                parseEach(request.paths(), "paths", rules::orRoot), requireNonNullElse(request.overwrite(), false));
        return transfer(
                request.sessionId(), call, (workspace, link) -> Export.run(folders, checked, workspace, call.call()));
    }

    private static <T> List<T> parseEach(List<String> texts, String field, BiFunction<String, String, T> parser) {
        return IntStream.range(0, texts.size())
                .mapToObj(i -> parser.apply(texts.get(i), field + "[" + i + "]"))
                .toList();
    }

    private TransferReport.Result transfer(
            String sessionId, ToolCall call, BiFunction<Workspace, ProjectLink, TransferReport.Result> work) {
        TransferReport.Result result = sandboxes.withProject(new SessionId(sessionId), call.call(), work);
        call.countFiles(result.considered());
        return result;
    }
}
