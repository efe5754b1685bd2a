package io.codesandbox.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A pip index and an npm registry on loopback. Each package has one module, whose {@code version} is its own. */
public final class LocalRegistry implements AutoCloseable {
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();
    private final HttpServer server;

    public LocalRegistry() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            byte[] body = files.get(path);
            exchange.getResponseHeaders().set("Content-Type", path.endsWith("/") ? "text/html" : "application/json");
            exchange.sendResponseHeaders(body == null ? 404 : 200, body == null ? -1 : body.length);
            if (body != null) {
                exchange.getResponseBody().write(body);
            }
            exchange.close();
        });
        server.start();
    }

    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** The variables that lead pip and npm here. */
    public Map<String, String> variables() {
        return Map.of("PIP_INDEX_URL", address() + "/simple/", "NPM_CONFIG_REGISTRY", address() + "/npm/");
    }

    public void publishWheel(String name, String version) throws IOException {
        String info = name + "-" + version + ".dist-info/";
        ByteArrayOutputStream wheel = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(wheel)) {
            for (Map.Entry<String, String> file : Map.of(
                            name + ".py",
                            "version = '" + version + "'\n",
                            info + "METADATA",
                            "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n",
                            info + "WHEEL",
                            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                            info + "RECORD",
                            "")
                    .entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }
        String file = name + "-" + version + "-py3-none-any.whl";
        files.put("/" + file, wheel.toByteArray());
        files.put(
                "/simple/" + name + "/",
                "<a href=\"/%1$s\">%1$s</a>".formatted(file).getBytes(UTF_8));
    }

    /** It also has a command of its name, which prints the version. */
    public void publishToNpm(String name, String version) throws IOException {
        ObjectNode manifest =
                JsonMapper.shared().createObjectNode().put("name", name).put("version", version);
        manifest.putObject("bin").put(name, "command.js");
        ByteArrayOutputStream archive = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(archive))) {
            for (Map.Entry<String, String> file : Map.of(
                            "package.json",
                            manifest.toString(),
                            "index.js",
                            "exports.version = '" + version + "'",
                            "command.js",
                            "#!/usr/bin/env node\nconsole.log(require('.').version)")
                    .entrySet()) {
                TarArchiveEntry entry = new TarArchiveEntry("package/" + file.getKey());
                entry.setSize(file.getValue().length());
                tar.putArchiveEntry(entry);
                tar.write(file.getValue().getBytes(UTF_8));
                tar.closeArchiveEntry();
            }
        }
        files.put("/" + name + ".tgz", archive.toByteArray());
        manifest.putObject("dist").put("tarball", address() + "/" + name + ".tgz");
        files.put(
                "/npm/" + name,
                JsonMapper.shared()
                        .writeValueAsBytes(Map.of(
                                "name",
                                name,
                                "dist-tags",
                                Map.of("latest", version),
                                "versions",
                                Map.of(version, manifest))));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
