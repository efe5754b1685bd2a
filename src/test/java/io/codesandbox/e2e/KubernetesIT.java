package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.Box;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestCluster;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The contract on a real cluster, and what a Pod would leak by default. */
class KubernetesIT extends EngineContract {
    /** Made on first use, so that without a cluster the tests are skipped. */
    @AutoClose
    private TestCluster cluster;

    @Override
    TestCluster engine() {
        if (cluster == null) {
            cluster = new TestCluster();
        }
        return cluster;
    }

    @Override
    void assertHardened(Box box) {
        JsonNode pod = cluster.inspect(box.container());
        assertThat(pod.at("/spec/automountServiceAccountToken").asBoolean(true)).isFalse();
        assertThat(pod.at("/spec/enableServiceLinks").asBoolean(true)).isFalse();
        assertThat(pod.at("/spec/activeDeadlineSeconds").asInt()).isBetween(600, 660);
        assertThat(pod.at("/spec/volumes").findValuesAsString("medium")).containsExactly("Memory", "Memory", "Memory");
        assertThat(pod.at("/metadata/labels")
                        .get("io.code-sandbox-mcp.expires-at")
                        .asString())
                .matches("\\d{10}");
        assertThat(cluster.kubectl("get", "namespace", cluster.namespace(), "--show-labels"))
                .contains("enforce=restricted");
        Isolation.assertSeenInAPod(box);
    }

    @Override
    String leaveExpiredContainer() {
        cluster.apply("""
                {"apiVersion": "v1", "kind": "Pod",
                 "metadata": {"name": "expired",
                   "labels": {"io.code-sandbox-mcp.managed": "true", "io.code-sandbox-mcp.expires-at": "1000"}},
                 "spec": {"terminationGracePeriodSeconds": 1, "containers": [{"name": "old", "image": "%s", "args": ["60"],
                   "imagePullPolicy": "Never", "resources": {"limits": {"cpu": "100m", "memory": "32Mi"}},
                   "securityContext": {"runAsNonRoot": true, "allowPrivilegeEscalation": false,
                     "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}}]}}
                """.formatted(TestCluster.image(BuiltInImage.JAVASCRIPT)));
        return "expired";
    }

    /** Setup was given the engine as a flag, at a prefix that may already hold this build for Docker. */
    @Test
    void theClientsClassesComeFromTheClassCache() throws IOException {
        Path loaded = TestEngine.scratch().resolve("classes.txt");
        ProcessBuilder launcher = cluster.launcher();
        launcher.environment().put("CODE_SANDBOX_JAVA_OPTIONS", "-Xlog:class+load:file=" + loaded);
        try (Server owner = new Server(cluster, launcher)) {
            stdout(owner.call("run_js_code", "code", ""));
        }

        assertThat(Files.readAllLines(loaded))
                .filteredOn(line -> line.contains(" io.fabric8.kubernetes.api.model.Pod "))
                .singleElement()
                .asString()
                .contains("shared objects file");
        EngineUnderTest.within(20).until(() -> cluster.containers().isEmpty());
    }

    @Test
    void nothingOfAProgramReachesTheNodesLogs() {
        try (Box box = server.open()) {
            JsonNode run = box.js("""
                    console.log('canary'); console.error('canary');
                    for (const path of ['/dev/termination-log', '/.sandbox/sealed/termination-log', '/etc/hosts', '/proc/1/fd/2']) {
                      try { fs.appendFileSync(path, 'canary'); console.log(path) } catch {}
                    }""");

            assertThat(stdout(run)).isEqualTo("canary\n");
            assertThat(cluster.kubectl("logs", box.container(), "--all-containers"))
                    .isEmpty();
            assertThat(cluster.inspect(box.container()).toString()).doesNotContain("canary");
        }
    }

    @Test
    void oneSandboxAtItsProcessLimitTakesNothingFromAnother() {
        try (Server owner = new Server(cluster, "--code-sandbox.pids=32");
                Box greedy = owner.open("python-offline");
                Box other = owner.open()) {
            // A live interpreter's threads stay, stopped, between cells.
            assertThat(stdout(greedy.call("run_python_code", "code", """
                    import threading, time
                    try:
                        while True: threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
                    except RuntimeError:
                        print(threading.active_count())"""))).isEqualTo("31\n");

            assertThat(stdout(other.js("console.log('free')"))).isEqualTo("free\n");
        }
    }

    @Test
    void aWholeJobRunsFromThePoolWithLargeFilesAndAChart() {
        String rows = "1,2\n".repeat(1 << 19);
        Path trace = TestEngine.scratch().resolve("trace.txt");
        ProcessBuilder launcher = cluster.launcher(
                        "--debug", "--code-sandbox.pool-size=1", "--code-sandbox.pool-at-start=python-offline")
                .redirectError(trace.toFile());
        try (Server owner = new Server(cluster, launcher)) {
            // A running Pod is not enough: a spare stops loading its libraries while calls are under way.
            EngineUnderTest.within(90)
                    .untilAsserted(() -> assertThat(trace)
                            .content()
                            .contains(
                                    "a spare is ready for python-offline sessions",
                                    "a spare is ready for python-offline one-shot runs"));
            assertThat(cluster.running()).hasSizeGreaterThanOrEqualTo(2);
            String id = owner.call("create_sandbox", "profile", "python-offline")
                    .required("session_id")
                    .asString();
            try (Box box = new Box(owner, id, "")) {
                assertThat(box.write("a.csv", rows, "b.csv", rows).get("ok").asBoolean())
                        .isTrue();
                stdout(box.call(
                        "run_python_code", "code", "import pandas; data = pandas.read_csv('b.csv', header=None)"));
                JsonNode chart = owner.await(box.start("run_python_code", "code", "data.sum().plot.bar(); len(data)"));

                assertThat(chart.at("/content/0/text").asString()).contains("524288");
                assertThat(Server.images(chart)).hasSize(1);
                assertThat(box.call("read_file", "path", "a.csv", "max_bytes", 2 << 20)
                                .get("content")
                                .asString()
                                .equals(rows))
                        .isTrue();
            }
            assertThat(stdout(owner.call(
                            "run_python_code",
                            "code",
                            "import sys; print('pandas' in sys.modules['_code_sandbox.imports.ahead'].hidden)")))
                    .isEqualTo("True\n");
        }
        // The server ended while it was replacing the last spare.
        EngineUnderTest.within(20).until(() -> cluster.containers().isEmpty());
    }

    @Test
    void theToolboxWorks() {
        ToolboxContract.assertHolds(engine());
        EngineUnderTest.within(20).until(() -> cluster.containers().isEmpty());
    }
}
