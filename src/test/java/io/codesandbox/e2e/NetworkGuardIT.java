package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Gives a sandbox's own network namespace a second interface, as a cluster would, which leads nowhere. */
class NetworkGuardIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    /** What `ip link add type dummy` sends. A kernel without that driver gets a veth pair, with both ends inside. */
    private static final String ADD_INTERFACE = """
            import socket, struct
            def attribute(kind, value): return struct.pack('HH', 4 + len(value), kind) + value + bytes(-len(value) % 4)
            link = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
            for driver in b'dummy', b'veth':
                body = bytes(16) + attribute(3, b'test0\\0') + attribute(18, attribute(1, driver))
                link.send(struct.pack('IHHII', 16 + len(body), 16, 0x605, 1, 0) + body)
                if struct.unpack_from('i', link.recv(4096), 16) == (0,): break
            print(socket.if_nametoindex('test0') > 0)
            """;

    private static final String TRY_SOCKETS = """
            import ctypes, errno, multiprocessing, socket, subprocess, sys
            def attempt(*kind):
                try: socket.socket(*kind).close(); return 'made'
                except OSError as e: return errno.errorcode[e.errno]
            print(attempt(socket.AF_INET), attempt(socket.AF_INET, socket.SOCK_DGRAM), attempt(socket.AF_UNIX))
            child = subprocess.run([sys.executable, '-c', 'import socket; socket.socket()'], capture_output=True)
            with multiprocessing.Pool(2) as pool: print(child.returncode, pool.map(abs, [-1]))
            """;

    @Test
    void programsGetNoNetworkSocketOnceThereIsAnInterface() {
        try (Server server = new Server(DOCKER);
                Box box = server.open("python-offline")) {
            box.write("sockets.py", TRY_SOCKETS, "others.py", """
                    import ctypes, errno, socket
                    for family, kind in (socket.AF_INET6, socket.SOCK_STREAM), (socket.AF_VSOCK, socket.SOCK_STREAM):
                        try: socket.socket(family, kind)
                        except OSError as e: print(e.errno in (errno.EACCES, errno.EPERM))
                    libc = ctypes.CDLL(None, use_errno=True)
                    print(libc.syscall(425, 1, ctypes.create_string_buffer(120)), 'test0' in dict(socket.if_nameindex()).values())
                    """);
            assertThat(stdout(box.call("run_python", "entrypoint", "sockets.py")))
                    .isEqualTo("made made made\n0 [1]\n");

            addInterface(box);

            assertThat(stdout(box.call("run_python", "entrypoint", "sockets.py")))
                    .isEqualTo("EACCES EACCES made\n1 [1]\n");
            assertThat(stdout(box.call("run_python_code", "code", TRY_SOCKETS)))
                    .isEqualTo("EACCES EACCES made\n1 [1]\n");
            assertThat(stdout(box.call("run_python", "entrypoint", "others.py")))
                    .isEqualTo("True\nTrue\n-1 True\n");
        }
    }

    @Test
    void nodeStillRunsAndItsServersAreRefused() {
        try (Server server = new Server(DOCKER);
                Box box = server.open()) {
            addInterface(box);

            assertThat(stdout(box.js("""
                    console.log(String(require('child_process').execFileSync(process.execPath, ['-p', '6 * 7'])).trim());
                    require('os').networkInterfaces();
                    require('net').createServer().on('error', error => console.log(error.code)).listen(0, '127.0.0.1');"""))).isEqualTo("42\nEACCES\n");
        }
    }

    @Test
    void aServerThatIsDeniedLocalhostIsToldWhy() {
        try (Server server = new Server(DOCKER, "--spring.profiles.active=agent");
                Box box = server.open("toolbox-offline")) {
            addInterface(box);
            JsonNode started = box.sh("python3 -m http.server 8123 --bind 127.0.0.1", "background", true);
            JsonNode ended = box.check(started.get("job_id").asString(), "wait_seconds", 60);
            JsonNode cell = box.python("import socket; socket.socket()");

            assertThat(List.of(started, ended, cell))
                    .allSatisfy(
                            result -> assertThat(result.path("hint").asString()).contains("even for localhost"));
            assertThat(box.sh("touch /etc/x; ls /.sandbox/sealed").has("hint")).isFalse();
        }
    }

    private static void addInterface(Box box) {
        assertThat(DOCKER.cli(
                        "run",
                        "--rm",
                        "--network=container:" + box.container(),
                        "--user=0",
                        "--cap-add=NET_ADMIN",
                        "--entrypoint=python3",
                        BuiltInImage.PYTHON.reference(),
                        "-c",
                        ADD_INTERFACE))
                .isEqualTo("True\n");
    }
}
