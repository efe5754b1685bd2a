package io.codesandbox.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.Language;
import io.codesandbox.support.FailureText;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the files under containers/IMAGE/example/ in the jar through the installed launcher, as a client would. */
final class SetupExample {
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    private final ServerParameters server;
    private final Deque<String> serverLog = new ArrayDeque<>();

    SetupExample(List<String> command) {
        this.server = ServerParameters.builder(command.get(0))
                .args(command.subList(1, command.size()))
                .build();
    }

    /** Returns what the example printed. */
    String run(BuiltInImage image) throws IOException {
        Language language = image.languages().get(0);
        List<Map<String, String>> files = new ArrayList<>();
        String entrypoint = "";
        for (Resource file : new PathMatchingResourcePatternResolver()
                .getResources("classpath:containers/" + image.id() + "/example/*.*")) {
            String name = requireNonNull(file.getFilename());
            files.add(Map.of("path", name, "content", file.getContentAsString(UTF_8)));
            entrypoint = name.startsWith("main.") ? name : entrypoint;
        }
        var transport = new StdioClientTransport(server, new JacksonMcpJsonMapper(JsonMapper.shared()));
        transport.setStdErrorHandler(this::remember);
        McpSyncClient client = McpClient.sync(transport)
                .initializationTimeout(PATIENCE)
                .requestTimeout(PATIENCE)
                .build();
        try {
            client.initialize();
            String session = call(client, "create_sandbox", Map.of("profile", image.profileName()))
                    .path("session_id")
                    .asString();
            call(client, "write_files", Map.of("session_id", session, "files", files));
            JsonNode run =
                    call(client, "run_" + language.id(), Map.of("session_id", session, "entrypoint", entrypoint));
            call(client, "destroy_sandbox", Map.of("session_id", session));
            if (run.path("exit_code").asInt() != 0) {
                throw failure("the example failed: " + run);
            }
            return run.path("stdout").asString();
        } catch (RuntimeException e) {
            throw failure("the installed server did not answer: " + FailureText.describe(e));
        } finally {
            client.closeGracefully();
        }
    }

    private JsonNode call(McpSyncClient client, String tool, Map<String, Object> arguments) throws IOException {
        var request = CallToolRequest.builder(tool).arguments(arguments).build();
        JsonNode result =
                JsonMapper.shared().valueToTree(client.callTool(request).structuredContent());
        if (!result.path("ok").asBoolean()) {
            throw failure(tool + " failed: " + result.at("/error/message").asString());
        }
        return result;
    }

    private synchronized void remember(String line) {
        serverLog.add(line);
        if (serverLog.size() > 10) {
            serverLog.remove();
        }
    }

    private synchronized IOException failure(String what) {
        return new IOException((what + "\n" + String.join("\n", serverLog)).strip());
    }
}
