package io.codesandbox.tool;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.mcp.binding.Range;
import io.codesandbox.mcp.binding.ToolBean;
import io.codesandbox.mcp.binding.ToolCall;
import io.codesandbox.mcp.binding.ToolHints;
import io.codesandbox.model.CallContext;
import io.codesandbox.model.Consent;
import io.codesandbox.model.PathRules;
import io.codesandbox.model.SessionId;
import io.codesandbox.sandbox.SandboxService;
import io.codesandbox.sandbox.changes.ChangesExport;
import io.codesandbox.sandbox.changes.ChangesResult;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.support.Threads;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.stereotype.Component;

/** Bringing a sandbox's changes back to the project. */
@Component
class ChangeTools implements ToolBean, InitializingBean {
    record ChangesRequest(
            @ToolParam(description = ToolDescriptions.SESSION_ID)
            String sessionId,

            @ToolParam(
                    required = false,
                    description = "Only these files or folders. Ignored files count only if named here.")
            @Range(min = 1, max = "100")
            @Nullable
            List<String> paths,

            @ToolParam(
                    required = false,
                    description = "Also write them to the project, if the user agrees. Default false.")
            @Nullable
            Boolean apply) {}

    private final SandboxService sandboxes;
    private final ChangesExport export;
    private final PathRules rules;

    ChangeTools(SandboxService sandboxes, ChangesExport export, FileLimits limits) {
        this.sandboxes = sandboxes;
        this.export = export;
        this.rules = limits.paths();
    }

    @Override
    public void afterPropertiesSet() {
        if (sandboxes.hasProject()) {
            Threads.start("recover-apply", export::recover);
        }
    }

    @Override
    public boolean offers(String tool) {
        return sandboxes.hasProject() && export.isOfUse();
    }

    @ToolHints(title = "Export changes", destructive = true)
    @Tool(name = "export_changes", description = """
        Returns what the sandbox changed in the user's project: a list, a diff and a patch file. With apply, writes the \
        changes to the project.""")
    ChangesResult exportChanges(ChangesRequest request, ToolCall call) {
        List<String> texts = requireNonNullElse(request.paths(), List.of("."));
        ChangesExport.Request checked = new ChangesExport.Request(
                IntStream.range(0, texts.size())
                        .mapToObj(i -> rules.orRoot(texts.get(i), "paths[" + i + "]"))
                        .toList(),
                Boolean.TRUE.equals(request.apply()));
        SessionId session = new SessionId(request.sessionId());
        export.recover();
        ChangesExport.Pass pass = pass(session, checked, call.user().consent(), call.call());
        if (pass.question().isPresent()) {
            call.call().releaseMemory();
            pass = pass(session, checked, call.user().ask(pass.question().get(), call.call()), call.call());
        }
        call.countFiles(pass.result().changeCount());
        return pass.result();
    }

    private ChangesExport.Pass pass(
            SessionId session, ChangesExport.Request request, Consent consent, CallContext call) {
        return sandboxes.withProject(
                session, call, (workspace, link) -> export.run(request, consent, workspace, link, call));
    }
}
