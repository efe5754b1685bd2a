package io.codesandbox.tool;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.mcp.binding.Range;
import io.codesandbox.mcp.binding.ToolBean;
import io.codesandbox.mcp.binding.ToolCall;
import io.codesandbox.mcp.binding.ToolHints;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.SandboxService;
import io.codesandbox.sandbox.transfer.Export;
import io.codesandbox.sandbox.transfer.Import;
import io.codesandbox.sandbox.transfer.TransferFolders;
import io.codesandbox.sandbox.workspace.FileResults;
import io.codesandbox.sandbox.workspace.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.stereotype.Component;

/** Copying between a workspace and the folders that the operator names. A tool is offered only with its folder. */
@Component
class TransferTools implements ToolBean {
    record TransferRequest(
            @ToolParam(description = ToolDescriptions.SESSION_ID)
            String sessionId,

            @ToolParam(
                    description =
                            "1 to 100 files or folders, at the same relative path on both sides. '.' is everything.")
            @Range(min = 1, max = "100")
            List<String> paths,

            @ToolParam(required = false, description = ToolDescriptions.OVERWRITE) @Nullable
            Boolean overwrite) {}

    private interface Direction {
        FileResults.Written run(
                Path folder, List<WorkspacePath> paths, boolean overwrite, Workspace workspace, CallContext call);
    }

    private final SandboxService sandboxes;
    private final TransferFolders folders;

    TransferTools(SandboxService sandboxes, TransferFolders folders) {
        this.sandboxes = sandboxes;
        this.folders = folders;
    }

    @Override
    public boolean offers(String tool) {
        return (tool.equals("import_files") ? folders.imports() : folders.exports()).isPresent();
    }

    @ToolHints(title = "Import files", destructive = true)
    @Tool(name = "import_files", description = """
            Copies files from the user's import folder into a sandbox, up to the workspace's size. Use it for data, \
            which then does not pass through you. Links are refused.""")
    FileResults.Written importFiles(TransferRequest request, ToolCall call) {
        return transfer(Import::run, folders.imports().orElseThrow(), request, call);
    }

    @ToolHints(title = "Export files", destructive = true)
    @Tool(name = "export_files", description = """
            Copies files from a sandbox into the user's export folder, where they outlive it. Dot-files, links and \
            executable bits are not exported.""")
    FileResults.Written exportFiles(TransferRequest request, ToolCall call) {
        return transfer(Export::run, folders.exports().orElseThrow(), request, call);
    }

    private FileResults.Written transfer(Direction direction, Path folder, TransferRequest request, ToolCall call) {
        List<WorkspacePath> paths = IntStream.range(0, request.paths().size())
                .mapToObj(i -> PathRules.STRICT.orRoot(request.paths().get(i), "paths[" + i + "]"))
                .toList();
        boolean overwrite = requireNonNullElse(request.overwrite(), false);
        FileResults.Written written = sandboxes.withFiles(
                new SessionId(request.sessionId()),
                call.call(),
                workspace -> direction.run(folder, paths, overwrite, workspace, call.call()));
        call.countFiles(written.files().size());
        return written.abridged();
    }
}
