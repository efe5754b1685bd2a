package io.codesandbox.tool;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.mcp.Range;
import io.codesandbox.mcp.ToolCall;
import io.codesandbox.mcp.Toolbox;
import io.codesandbox.mcp.Traits;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.FileResults;
import io.codesandbox.sandbox.NewFile;
import io.codesandbox.sandbox.SandboxService;
import io.codesandbox.sandbox.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.stereotype.Component;

/** A session's files. */
@Component
class FileTools implements Toolbox {
    private static final String PATH = "Relative to the workspace, such as src/a.js.";

    record FileContent(
            @ToolParam(description = PATH) String path,

            @ToolParam(description = "The text, at most {file_size} as UTF-8.")
            String content) {}

    record WriteRequest(
            @ToolParam(description = ToolTerms.SESSION_ID) String sessionId,

            @ToolParam(description = "1 to 100 files.") @Range(min = 1, max = "100")
            List<FileContent> files,

            @ToolParam(required = false, description = "Replace files that exist. Default false.") @Nullable
            Boolean overwrite) {}

    record ListRequest(
            @ToolParam(description = ToolTerms.SESSION_ID) String sessionId,

            @ToolParam(required = false, description = "The folder. Default '.', the workspace.") @Nullable
            String path,

            @ToolParam(required = false, description = "Include subfolders. Default true.") @Nullable
            Boolean recursive,

            @ToolParam(required = false, description = "Levels below the direct children: 0 to 10, default 5.")
            @Range(min = 0, max = "10")
            @Nullable
            Integer maxDepth) {}

    record ReadRequest(
            @ToolParam(description = ToolTerms.SESSION_ID) String sessionId,
            @ToolParam(description = PATH) String path,

            @ToolParam(required = false, description = "Bytes to return: 1 to 2097152, default 65536.")
            @Range(min = 1, max = "2097152")
            @Nullable
            Integer maxBytes) {}

    record DeleteRequest(
            @ToolParam(description = ToolTerms.SESSION_ID) String sessionId,

            @ToolParam(description = "1 to 100 files, relative to the workspace.") @Range(min = 1, max = "100")
            List<String> paths) {}

    private final SandboxService sandboxes;

    FileTools(SandboxService sandboxes) {
        this.sandboxes = sandboxes;
    }

    @Traits(title = "Write files", destructive = true)
    @Tool(name = "write_files", description = """
            Writes text files into a sandbox's workspace, making folders as needed. If one is refused, none is written. \
            At most {request_size} a call, and {entries} files and folders a workspace.""")
    FileResults.Written write(WriteRequest request, ToolCall call) {
        call.countFiles(request.files().size());
        List<NewFile> files = new ArrayList<>();
        for (FileContent file : request.files()) {
            files.add(NewFile.text(WorkspacePath.of(file.path(), "files[" + files.size() + "].path"), file.content()));
        }
        call.countSubmitted(files.stream().mapToLong(NewFile::size).sum());
        boolean overwrite = requireNonNullElse(request.overwrite(), false);
        return inWorkspace(request.sessionId(), call, workspace -> workspace.write(files, overwrite));
    }

    @Traits(title = "List files", readOnly = true)
    @Tool(
            name = "list_files",
            description = "Lists a sandbox's files and folders with their sizes, sorted, at most 1000.")
    FileResults.Listed list(ListRequest request, ToolCall call) {
        WorkspacePath path = WorkspacePath.orRoot(requireNonNullElse(request.path(), "."), "path");
        int depth = requireNonNullElse(request.recursive(), true) ? requireNonNullElse(request.maxDepth(), 5) : 0;
        FileResults.Listed listed = inWorkspace(request.sessionId(), call, workspace -> workspace.list(path, depth));
        call.countFiles(listed.files().size());
        return listed;
    }

    @Traits(title = "Read file", readOnly = true, outputSchema = false)
    @Tool(
            name = "read_file",
            description = "Reads a UTF-8 text file from a sandbox's workspace. size is that of the whole file.")
    FileResults.Read read(ReadRequest request, ToolCall call) {
        WorkspacePath path = WorkspacePath.of(request.path(), "path");
        int maxBytes = requireNonNullElse(request.maxBytes(), 65_536);
        return inWorkspace(request.sessionId(), call, workspace -> workspace.read(path, maxBytes));
    }

    @Traits(title = "Delete files", destructive = true)
    @Tool(
            name = "delete_files",
            description =
                    "Deletes files, but not folders, from a sandbox's workspace. Absent ones are listed as missing.")
    FileResults.Deleted delete(DeleteRequest request, ToolCall call) {
        call.countFiles(request.paths().size());
        List<WorkspacePath> paths = IntStream.range(0, request.paths().size())
                .mapToObj(i -> WorkspacePath.of(request.paths().get(i), "paths[" + i + "]"))
                .toList();
        return inWorkspace(request.sessionId(), call, workspace -> workspace.delete(paths));
    }

    private <T> T inWorkspace(String sessionId, ToolCall call, Function<Workspace, T> work) {
        return sandboxes.withFiles(new SessionId(sessionId), call.call(), work);
    }
}
