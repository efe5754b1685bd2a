package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The hardening that every JavaScript sandbox must show, whatever its engine or image. */
final class Isolation {
    private static final String PROBE = """
            const read = path => { try { return fs.readFileSync(path, 'utf8') } catch { return '' } };
            const writable = dir => { try { fs.writeFileSync(dir + '/probe', ''); fs.unlinkSync(dir + '/probe'); return true } catch { return false } };
            const mounts = Object.fromEntries(read('/proc/mounts').trim().split('\\n').map(l => l.split(' ')).map(f => [f[1], f[2] + ',' + f[3]]));
            const cgroup = (v2, v1) => (read('/sys/fs/cgroup/' + v2) || read('/sys/fs/cgroup/' + v1)).trim().split(' ')[0];
            console.log(JSON.stringify({
              ids: [process.getuid(), process.getgid(), ...new Set(process.getgroups())], parent: process.ppid,
              status: read('/proc/self/status'), limits: read('/proc/self/limits'), mounts,
              writable: [...new Set(['/', '/etc', '/run', '/var/tmp', '/.sandbox', ...Object.keys(mounts)])].filter(writable).sort(),
              modes: ['/workspace', '/tmp'].map(dir => (fs.statSync(dir).mode & 0o7777).toString(8)),
              interfaces: read('/proc/net/dev').split('\\n').slice(2, -1).map(line => line.split(':')[0].trim()),
              routes: read('/proc/net/route').trim().split('\\n').slice(1),
              addressed: Object.keys(require('os').networkInterfaces()),
              names: read('/etc/resolv.conf') + read('/etc/hosts').replace('127.0.0.1 localhost sandbox\\n', ''),
              user: require('os').userInfo().username, hostname: require('os').hostname(), cgroups: read('/proc/self/cgroup'),
              cgroup: [cgroup('memory.max', 'memory/memory.limit_in_bytes'), cgroup('pids.max', 'pids/pids.max'), cgroup('cpu.max', 'cpu/cpu.cfs_quota_us')],
            }));
            """;

    private Isolation() {}

    static void assertSeenByTheProgram(Box box) {
        JsonNode seen = assertOnAnyEngine(box);
        assertThat(strings(seen, "ids")).containsExactly("65532", "65532", "65532");
        assertThat(strings(seen, "modes")).containsExactly("700", "1777");
        assertThat(mount(seen, "/workspace")).contains("nosuid", "nodev");
        assertThat(mount(seen, "/tmp")).contains("nosuid", "nodev", "noexec");
        assertThat(mount(seen, "/dev/shm")).contains("noexec");
        // Some kernels give every namespace unconfigured tunnel devices.
        assertThat(strings(seen, "interfaces")).contains("lo").noneMatch(name -> name.matches("(eth|en|veth|tap).*"));
        assertThat(strings(seen, "addressed")).containsExactly("lo");
        assertThat(strings(seen, "routes")).isEmpty();
        assertThat(seen.get("names").asString()).isEmpty();
        assertThat(seen.get("cgroups").asString().lines()).isNotEmpty().allMatch(line -> line.endsWith(":/"));
        assertThat(strings(seen, "cgroup").get(1)).isEqualTo("128");
    }

    static void assertSeenInAPod(Box box) {
        JsonNode seen = assertOnAnyEngine(box);
        assertThat(String.join(" ", strings(seen, "ids"))).matches("\\d{10} 65532 65532");
        assertThat(seen.get("limits").asString()).containsPattern("Max processes +128 +128 ");
        assertThat(seen.get("mounts").propertyNames()).noneMatch(place -> place.contains("secrets"));
        assertThat(seen.get("names").asString())
                .contains("nameserver 127.0.0.1")
                .doesNotContain("cluster.local");
    }

    private static JsonNode assertOnAnyEngine(Box box) {
        JsonNode seen = JsonMapper.shared().readTree(stdout(box.js(PROBE)));
        assertThat(seen.get("parent").asInt()).isEqualTo(1);
        assertThat(seen.get("status").asString())
                .contains("CapEff:\t0000000000000000", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2");
        assertThat(seen.get("limits").asString()).containsPattern("Max core file size +1 +1 ");
        assertThat(strings(seen, "writable")).containsExactly("/dev/mqueue", "/dev/shm", "/tmp", "/workspace");
        assertThat(mount(seen, "/")).contains("ro");
        assertThat(mount(seen, "/workspace")).contains("tmpfs", "size=65536k").doesNotContain("noexec");
        assertThat(mount(seen, "/tmp")).contains("tmpfs", "size=65536k");
        assertThat(mount(seen, "/dev/shm")).contains("size=16384k");
        assertThat(seen.get("hostname").asString()).isEqualTo("sandbox");
        assertThat(seen.get("user").asString()).isEqualTo("sandbox");
        assertThat(strings(seen, "cgroup")).startsWith("536870912").endsWith("100000");
        return seen;
    }

    static void assertSeenByTheEngine(JsonNode container) {
        JsonNode host = container.get("HostConfig");
        assertThat(container.at("/Config/User").asString()).isEqualTo("65532:65532");
        assertThat(container.get("Path").asString()).isEqualTo("/.sandbox/supervisor");
        assertThat(host.get("NetworkMode").asString()).isEqualTo("none");
        assertThat(host.get("AutoRemove").asBoolean()).isTrue();
        assertThat(host.get("Privileged").asBoolean()).isFalse();
        assertThat(host.get("MemorySwap").asLong()).isEqualTo(512L << 20);
        assertThat(host.at("/LogConfig/Type").asString()).isEqualTo("none");
        assertThat(host.get("Tmpfs").propertyNames())
                .contains("/workspace", "/tmp")
                .isSubsetOf("/workspace", "/tmp", "/dev/shm", "/run/secrets");
        for (String list : List.of("Binds", "Devices", "PortBindings", "GroupAdd", "CapAdd")) {
            assertThat(host.path(list)).as(list).isEmpty();
        }
        assertThat(container.get("Mounts")).isEmpty();
        assertThat(container.at("/Config/Healthcheck/Test").toString()).doesNotContain("CMD");
        assertThat(container
                        .at("/Config/Labels")
                        .get("io.code-sandbox-mcp.expires-at")
                        .asString())
                .matches("\\d{10}");
    }

    private static List<String> strings(JsonNode seen, String field) {
        return seen.get(field).valueStream().map(JsonNode::asString).toList();
    }

    private static List<String> mount(JsonNode seen, String folder) {
        return List.of(seen.get("mounts").get(folder).asString().split(",", -1));
    }
}
