package io.codesandbox.engine.docker.api;

import static io.codesandbox.engine.EngineErrors.unavailable;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.core.DefaultDockerClientConfig;
import com.github.dockerjava.core.DockerClientImpl;
import com.github.dockerjava.transport.DockerHttpClient;
import com.github.dockerjava.transport.DockerHttpClient.Request;
import com.github.dockerjava.transport.DockerHttpClient.Request.Method;
import com.github.dockerjava.transport.DockerHttpClient.Response;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import io.codesandbox.engine.Deadline;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One engine's HTTP API: docker-java's commands, and plain requests for what they lack. */
public final class EngineApi implements DockerHttpClient {
    /** How the paths of Podman's own API begin. */
    public static final String LIBPOD = "/v4.0.0/libpod";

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

    public EngineApi(URI address, @Nullable Path certificates) {
        SSLContext tls = certificates == null ? null : loadTls(certificates);
        this.address = address;
        this.clients = () -> new ZerodepDockerHttpClient.Builder()
                .dockerHost(address)
                .sslConfig(tls == null ? null : () -> tls)
                .build();
        this.shared = isLocal() ? clients.get() : null;
        // docker-java's createDefaultConfigBuilder would look for an engine again, and read the user's registry logins.
        var config = new DefaultDockerClientConfig.Builder().withDockerHost(address.toString());
        this.commands = DockerClientImpl.getInstance(config.build(), this);
    }

    public boolean isLocal() {
        return !"tcp".equals(address.getScheme());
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
            throw unavailable("TLS needs ca.pem, cert.pem and key.pem. Check DOCKER_CERT_PATH.", e);
        }
    }

    /** From here on, paths name the version nearest to ours that the engine offers. Docker has deprecated those that name none. */
    public void agreeOnVersion(JsonNode engineVersion) {
        int oldest = minor(engineVersion.path("MinAPIVersion"));
        int newest = minor(engineVersion.path("ApiVersion"));
        versionPrefix = "/v1." + Math.min(newest, Math.max(oldest, OWN_MINOR_VERSION));
    }

    private static int minor(JsonNode version) {
        String text = version.asString("");
        return text.matches("1\\.\\d{1,4}") ? Integer.parseInt(text.substring(2)) : OWN_MINOR_VERSION;
    }

    public DockerClient commands() {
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
        Request.Builder sent = Request.builder().from(request).path(versioned(request.path()));
        if (request.hijackedInput() == null) {
            sent.putHeader("Connection", "close");
        }
        return http.execute(sent.build());
    }

    private String versioned(String path) {
        return path.startsWith(LIBPOD) ? path : versionPrefix + path;
    }

    private boolean isUnixSocket() {
        return "unix".equals(address.getScheme());
    }

    /** A successful response, which the caller closes. */
    private Response open(Method method, String path, UnaryOperator<Request.Builder> body) throws IOException {
        Response response =
                execute(body.apply(Request.builder().method(method).path(path)).build());
        if (response.getStatusCode() / 100 != 2) {
            try (response) {
                throw new DockerException(
                        new String(response.getBody().readNBytes(4096), UTF_8), response.getStatusCode());
            }
        }
        return response;
    }

    public AttachStream attach(String path) throws IOException {
        if (isUnixSocket()) {
            return UnixSocketRequests.attach(address.getPath(), versioned(path));
        }
        StdinPipe stdin = new StdinPipe();
        try {
            Response response = open(Method.POST, path, request -> request.hijackedInput(stdin));
            return new AttachStream(response.getBody(), stdin.writingEnd(), () -> {
                stdin.close();
                response.close();
            });
        } catch (IOException | RuntimeException e) {
            stdin.close();
            throw e;
        }
    }

    public JsonNode get(String path) throws IOException {
        return isUnixSocket()
                ? JsonMapper.shared()
                        .readTree(UnixSocketRequests.get(address.getPath(), versioned(path), MAX_JSON_BYTES))
                : json(open(Method.GET, path, request -> request));
    }

    public JsonNode post(String path, Object body) throws IOException {
        return json(post(path, "application/json", JsonMapper.shared().writeValueAsBytes(body)));
    }

    /** The caller closes the response. */
    public Response post(String path, String type, byte[] body) throws IOException {
        return open(
                Method.POST,
                path,
                request -> request.putHeader("Content-Type", type).bodyBytes(body));
    }

    public void delete(String path) throws IOException {
        open(Method.DELETE, path, request -> request).close();
    }

    private static JsonNode json(Response response) throws IOException {
        try (response) {
            return JsonMapper.shared().readTree(response.getBody().readNBytes(MAX_JSON_BYTES));
        }
    }

    /** The engine's HTTP status, or 0 if the failure is not an answer from it. */
    public static int status(Throwable failure) {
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
