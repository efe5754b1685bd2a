package io.codesandbox.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.core.DockerClientImpl;
import com.github.dockerjava.transport.DockerHttpClient;
import com.github.dockerjava.transport.DockerHttpClient.Request;
import com.github.dockerjava.transport.DockerHttpClient.Response;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import io.codesandbox.engine.Deadline;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One engine's HTTP API: docker-java's commands, and plain requests for what they lack. */
final class EngineApi implements DockerHttpClient {
    private static final int MAX_JSON_BYTES = 8 * Sizes.MIB;
    /** The API version that these requests were written for is 1.41. */
    private static final int OWN_MINOR_VERSION = 41;

    private final URI address;
    private final Supplier<DockerHttpClient> clients;
    /**
     * The client for all requests. It is null over TCP, where a request can be aborted only by closing its client, so
     * each request gets its own.
     */
    private final @Nullable DockerHttpClient shared;

    private final DockerClient commands;

    private volatile String versionPrefix = "";

    EngineApi(URI address, @Nullable Path certificates) {
        SSLContext tls = certificates == null ? null : loadTls(certificates);
        this.address = address;
        this.clients = () -> new ZerodepDockerHttpClient.Builder()
                .dockerHost(address)
                .sslConfig(tls == null ? null : () -> tls)
                .build();
        this.shared = "tcp".equals(address.getScheme()) ? null : clients.get();
        this.commands = DockerClientImpl.getInstance(new ClientConfig(address), this);
    }

    /** docker-java's own reader of these files would need Bouncy Castle, which is 10 MB. */
    private static SSLContext loadTls(Path folder) {
        try {
            PemSslStore identity = PemSslStore.of(
                    PemContent.load(folder.resolve("cert.pem")).getCertificates(),
                    PemContent.load(folder.resolve("key.pem")).getPrivateKey());
            PemSslStore trusted =
                    PemSslStore.of(PemContent.load(folder.resolve("ca.pem")).getCertificates(), null);
            return SslBundle.of(new PemSslStoreBundle(identity, trusted)).createSslContext();
        } catch (IOException | IllegalStateException e) {
            throw new SandboxException(
                    ErrorCode.CONTAINER_UNAVAILABLE,
                    "TLS needs ca.pem, cert.pem and key.pem. Check DOCKER_CERT_PATH.",
                    e);
        }
    }

    /** From here on, paths name the version nearest to ours that the engine offers. Docker has deprecated those that name none. */
    void agreeOnVersion(JsonNode engineVersion) {
        int oldest = minor(engineVersion.path("MinAPIVersion"));
        int newest = minor(engineVersion.path("ApiVersion"));
        versionPrefix = "/v1." + Math.min(newest, Math.max(oldest, OWN_MINOR_VERSION));
    }

    private static int minor(JsonNode version) {
        String text = version.asString("");
        return text.matches("1\\.\\d{1,4}") ? Integer.parseInt(text.substring(2)) : OWN_MINOR_VERSION;
    }

    DockerClient commands() {
        return commands;
    }

    /**
     * Keeps no connection for reuse: docker-java never checks a pooled one, and one from before a restart of the daemon
     * is dead. An EngineApi that is no longer needed can therefore just be dropped. Closing it would end the streams of
     * its containers.
     */
    @Override
    public Response execute(Request request) {
        DockerHttpClient http = shared != null ? shared : clients.get();
        if (shared == null) {
            Deadline.onExpiry(() -> close(http));
        }
        Request.Builder sent = Request.builder().from(request);
        if (!request.path().startsWith(PodmanDialect.LIBPOD)) {
            sent.path(versionPrefix + request.path());
        }
        if (request.hijackedInput() == null) {
            sent.putHeader("Connection", "close");
        }
        return http.execute(sent.build());
    }

    /** A successful response, which the caller closes. */
    Response open(Request request) throws IOException {
        Response response = execute(request);
        if (response.getStatusCode() / 100 != 2) {
            try (response) {
                throw new DockerException(
                        new String(response.getBody().readNBytes(4096), UTF_8), response.getStatusCode());
            }
        }
        return response;
    }

    AttachStream attach(String path) throws IOException {
        if ("unix".equals(address.getScheme())) {
            return UnixSocketAttach.open(address.getPath(), versionPrefix + path);
        }
        StdinPipe stdin = new StdinPipe();
        try {
            Response response = open(Request.builder()
                    .method(Request.Method.POST)
                    .path(path)
                    .hijackedInput(stdin)
                    .build());
            return new AttachStream(response.getBody(), stdin.writingEnd(), () -> {
                stdin.close();
                response.close();
            });
        } catch (IOException | RuntimeException e) {
            stdin.close();
            throw e;
        }
    }

    JsonNode get(String path) throws IOException {
        return json(Request.builder().method(Request.Method.GET).path(path).build());
    }

    JsonNode post(String path, Object body) throws IOException {
        return json(Request.builder()
                .method(Request.Method.POST)
                .path(path)
                .putHeader("Content-Type", "application/json")
                .bodyBytes(JsonMapper.shared().writeValueAsBytes(body))
                .build());
    }

    private JsonNode json(Request request) throws IOException {
        try (Response response = open(request)) {
            return JsonMapper.shared().readTree(response.getBody().readNBytes(MAX_JSON_BYTES));
        }
    }

    /** The engine's HTTP status, or 0 if the failure is not an answer from it. */
    static int status(Throwable failure) {
        return failure instanceof DockerException answer ? answer.getHttpStatus() : 0;
    }

    @Override
    public void close() {
        if (shared != null) {
            close(shared);
        }
    }

    private static void close(DockerHttpClient http) {
        try {
            http.close();
        } catch (IOException ignored) {
            // There is nothing left to release.
        }
    }
}
