package io.codesandbox.engine.docker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.codesandbox.testing.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DOCKER_CERT_PATH, against a listener on loopback that asks for the client's certificate. */
class EngineTlsTest {
    private static final char[] PASSWORD = "unused".toCharArray();

    @TempDir
    Path folder;

    private KeyStore selfSigned(String name) throws IOException, GeneralSecurityException {
        Path file = folder.resolve(name + ".p12");
        Command.run(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "own",
                        "-keyalg",
                        "RSA",
                        "-keysize",
                        "2048",
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        new String(PASSWORD),
                        "-keystore",
                        file.toString())
                .succeeded();
        return KeyStore.getInstance(file.toFile(), PASSWORD);
    }

    private void writePem(String file, String kind, byte[] content) throws IOException {
        Files.writeString(
                folder.resolve(file),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(kind, Base64.getMimeEncoder().encodeToString(content)));
    }

    private static HttpsServer listen(KeyStore own, KeyStore client) throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(own, PASSWORD);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(client);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = tls.getDefaultSSLParameters();
                parameters.setNeedClientAuth(true);
                connection.setSSLParameters(parameters);
            }
        });
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 2);
            exchange.getResponseBody().write("42".getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        return server;
    }

    @Test
    void eachSideProvesItselfAndAnotherAuthoritysEngineIsRefused() throws IOException, GeneralSecurityException {
        KeyStore engine = selfSigned("engine");
        KeyStore client = selfSigned("client");
        writePem("cert.pem", "CERTIFICATE", client.getCertificate("own").getEncoded());
        writePem("key.pem", "PRIVATE KEY", client.getKey("own", PASSWORD).getEncoded());
        writePem("ca.pem", "CERTIFICATE", engine.getCertificate("own").getEncoded());
        HttpsServer server = listen(engine, client);
        try {
            URI address = URI.create("tcp://127.0.0.1:" + server.getAddress().getPort());
            assertThat(new EngineApi(address, folder).get("/version").asInt()).isEqualTo(42);

            writePem("ca.pem", "CERTIFICATE", client.getCertificate("own").getEncoded());
            assertThatThrownBy(() -> new EngineApi(address, folder).get("/version"))
                    .hasCauseInstanceOf(SSLHandshakeException.class);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aMissingOrMalformedFileIsNamed() throws IOException {
        URI address = URI.create("tcp://127.0.0.1:1");
        assertThatThrownBy(() -> new EngineApi(address, folder)).hasMessageStartingWith("TLS needs ca.pem");
        Files.writeString(folder.resolve("cert.pem"), "not a certificate");
        assertThatThrownBy(() -> new EngineApi(address, folder)).hasMessageStartingWith("TLS needs ca.pem");
    }
}
