package io.codesandbox.tool;

import static java.util.Objects.requireNonNullElse;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.mcp.Range;
import io.codesandbox.mcp.ToolCall;
import io.codesandbox.mcp.Toolbox;
import io.codesandbox.mcp.Traits;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.RunResult;
import io.codesandbox.model.SandboxException;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.Utf8;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.sandbox.SandboxService;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.stereotype.Component;

/** Running a session's files, and snippets. */
@Component
class RunTools implements Toolbox {
    private static final int MAX_ARGUMENT_BYTES = 4096;
    private static final String RESULT =
            " Returns exit_code, stdout and stderr; a program that prints over {output_size} to either is killed.";

    record FileRequest(
            @ToolParam(description = ToolTerms.SESSION_ID) String sessionId,

            @ToolParam(description = "The file to run, relative to the workspace.")
            String entrypoint,

            @ToolParam(required = false, description = "At most 32, of 4096 bytes each. No shell sees them.")
            @Range(min = 0, max = "32")
            @Nullable
            List<String> arguments,

            @ToolParam(required = false, description = ToolTerms.TIMEOUT)
            @Range(min = 1, max = "{max_timeout}")
            @Nullable
            Integer timeoutSeconds) {}

    record CodeRequest(
            @ToolParam(description = "The whole script, at most {file_size}. Print what you want to see.")
            String code,

            @ToolParam(required = false, description = ToolTerms.TIMEOUT)
            @Range(min = 1, max = "{max_timeout}")
            @Nullable
            Integer timeoutSeconds) {}

    private final SandboxService sandboxes;
    private final SandboxProperties settings;

    RunTools(SandboxService sandboxes, SandboxProperties settings) {
        this.sandboxes = sandboxes;
        this.settings = settings;
    }

    @Traits(title = "Run a JavaScript file", destructive = true)
    @Tool(
            name = "run_javascript",
            description =
                    "Runs a .js, .mjs or .cjs file of a JavaScript sandbox with node." + RESULT + " {failure_policy}")
    RunResult runJavaScript(FileRequest request, ToolCall call) {
        return runFile(Language.JAVASCRIPT, request, call);
    }

    @Traits(title = "Run a Python file", destructive = true)
    @Tool(
            name = "run_python",
            description = "Runs a .py file of a Python sandbox, such as profile 'python-offline'." + RESULT
                    + " {failure_policy}")
    RunResult runPython(FileRequest request, ToolCall call) {
        return runFile(Language.PYTHON, request, call);
    }

    @Traits(title = "Run JavaScript code")
    @Tool(name = "run_js_code", description = """
            Runs JavaScript in a fresh offline container that is removed afterwards, so nothing carries over. import, \
            require and top-level await all work. It has {javascript}""" + RESULT)
    RunResult runJsCode(CodeRequest request, ToolCall call) {
        return runCode(Language.JAVASCRIPT, request, call);
    }

    @Traits(title = "Run Python code", outputSchema = false)
    @Tool(name = "run_python_code", description = """
            Runs Python in a fresh offline container that is removed afterwards, so nothing carries over. It has {python}""" + RESULT)
    RunResult runPythonCode(CodeRequest request, ToolCall call) {
        return runCode(Language.PYTHON, request, call);
    }

    private RunResult runFile(Language language, FileRequest request, ToolCall call) {
        WorkspacePath entrypoint = WorkspacePath.of(request.entrypoint(), "entrypoint");
        if (language.extensions().stream().noneMatch(entrypoint.value()::endsWith)) {
            throw entrypoint.refusal(
                    ErrorCode.INVALID_REQUEST, "must end in " + String.join(" or ", language.extensions()) + ".");
        }
        List<String> arguments = requireNonNullElse(request.arguments(), List.of());
        for (int i = 0; i < arguments.size(); i++) {
            if (Utf8.size(arguments.get(i)) > MAX_ARGUMENT_BYTES
                    || arguments.get(i).contains("\0")) {
                throw new SandboxException(
                        ErrorCode.INVALID_REQUEST,
                        "arguments[" + i + "] must be at most " + MAX_ARGUMENT_BYTES
                                + " bytes, without NUL. Put larger input in a file.");
            }
        }
        return sandboxes.runFile(
                new SessionId(request.sessionId()),
                language,
                entrypoint,
                arguments,
                settings.timeout(request.timeoutSeconds()),
                call.call());
    }

    private RunResult runCode(Language language, CodeRequest request, ToolCall call) {
        call.countSubmitted(Utf8.size(request.code()));
        return sandboxes.runOnce(language, request.code(), settings.timeout(request.timeoutSeconds()), call.call());
    }
}
