package io.codesandbox.e2e;

import static io.codesandbox.model.Refusals.assertRefused;
import static io.codesandbox.testing.Box.code;
import static io.codesandbox.testing.Box.stdout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.EngineUnderTest;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What a cluster can refuse or take away, each named to the client; and many sandboxes at once. */
class KubernetesFaultsIT {
    private TestCluster cluster;

    @BeforeEach
    void makeNamespace() {
        cluster = new TestCluster();
    }

    @AfterEach
    void noPodRemains() {
        if (cluster != null) {
            try (TestCluster closing = cluster) {
                assertThat(closing.containers()).isEmpty();
            }
        }
    }

    private static void assertRefused(JsonNode result, String code, String words) {
        assertThat(code(result)).as("%s", result).isEqualTo(code);
        assertThat(result.at("/error/message").asString()).contains(words).doesNotContain("code-sandbox-test");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            node-selector=absent=true         | CONTAINER_START_FAILED | unschedulable
            images.javascript=localhost/none:1 | CONTAINER_UNAVAILABLE  | image is missing
            runtime-class=absent              | CONTAINER_UNAVAILABLE  | no runtime class
            """)
    void aPodThatCannotStartIsExplained(String setting, String code, String words) {
        try (Server server = new Server(cluster, "--code-sandbox.kubernetes." + setting)) {
            assertRefused(server.call("create_sandbox"), code, words);
        }
    }

    @Test
    void anExhaustedQuotaIsExplainedAndClears() {
        cluster.kubectl("create", "quota", "one", "--hard=pods=1");
        cluster.awaitQuota("one");
        try (Server server = new Server(cluster)) {
            try (Box first = server.open()) {
                assertRefused(server.call("create_sandbox"), "CONTAINER_START_FAILED", "quota");
            }
            EngineUnderTest.within(60).until(() -> server.call("create_sandbox").has("session_id"));
        }
    }

    @Test
    void aMissingPermissionIsNamedByTheCallAndByDoctor() {
        cluster.kubectl("create", "serviceaccount", "weak");
        String account = "--code-sandbox.kubernetes.kubeconfig="
                + cluster.kubeconfigFor("weak").toAbsolutePath();
        try (Server server = new Server(cluster, account)) {
            assertRefused(server.call("create_sandbox"), "CONTAINER_UNAVAILABLE", "permission to list and watch Pods");
            grant("list,watch", "pods");
            await().untilAsserted(() -> assertRefused(
                    server.call("create_sandbox"), "CONTAINER_UNAVAILABLE", "permission to keep a Lease"));
            grant("*", "leases");
            await().untilAsserted(() ->
                    assertRefused(server.call("create_sandbox"), "CONTAINER_UNAVAILABLE", "permission to create Pods"));
            grant("create,get,delete,deletecollection", "pods");
            EngineUnderTest.within(60)
                    .untilAsserted(() -> assertRefused(
                            server.call("create_sandbox"), "CONTAINER_UNAVAILABLE", "permission to exec into Pods"));
        }
        Command doctor = Command.run(cluster.launcher("doctor", "javascript", account));
        assertThat(doctor.exitCode()).isEqualTo(1);
        assertThat(doctor.stdout()).contains("permissions: may not create pods/exec; may not get pods/exec\n");
    }

    private void grant(String verbs, String resource) {
        String name = resource + verbs.length();
        cluster.kubectl("create", "role", name, "--verb=" + verbs, "--resource=" + resource);
        cluster.kubectl(
                "create", "rolebinding", name, "--role=" + name, "--serviceaccount=" + cluster.namespace() + ":weak");
    }

    @Test
    void anEvictionIsNamedToTheCallUnderWayAndToALaterOne() {
        try (Server server = new Server(cluster);
                Box busy = server.open();
                Box idle = server.open()) {
            int run = busy.startJs("console.log('before'); setInterval(() => {}, 100)");
            for (Box box : List.of(busy, idle)) {
                String eviction = """
                        {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}}""".formatted(box.container());
                cluster.kubectl(
                        "create",
                        "--raw=/api/v1/namespaces/%s/pods/%s/eviction".formatted(cluster.namespace(), box.container()),
                        "--filename=" + TestCluster.write(eviction));
            }
            cluster.awaitGone(idle.container());

            for (JsonNode result : List.of(server.payload(run), idle.call("list_files"))) {
                assertRefused(result, "CONTAINER_UNAVAILABLE", "evicted");
                assertThat(result.get("session_destroyed").asBoolean()).isTrue();
            }
            assertThat(server.payload(run).get("stdout").asString()).isEqualTo("before\n");
        }
    }

    @Test
    void aServerWhoseLeaseWasDeletedGoesOn() {
        try (Server server = new Server(cluster)) {
            Box first = server.open();
            cluster.kubectl("delete", "leases", "--all");
            cluster.awaitGone(first.container());

            assertRefused(first.call("list_files"), "CONTAINER_UNAVAILABLE", "deleted from outside");
            assertThat(stdout(server.call("run_js_code", "code", "console.log(1)")))
                    .isEqualTo("1\n");
        }
    }

    @Test
    void thePodsOfAKilledServerEndAndTheNextServerSweepsThem() throws InterruptedException {
        try (Server killed = new Server(cluster, "--code-sandbox.max-sessions=5")) {
            open(killed, 5);
            killed.process().toHandle().destroyForcibly();
            killed.process().waitFor();
        }
        EngineUnderTest.within(60).until(() -> cluster.running().isEmpty());
        assertThat(cluster.containers()).hasSize(5);

        try (Server next = new Server(cluster)) {
            EngineUnderTest.within(60).until(() -> cluster.containers().isEmpty());
        }
    }

    @Test
    void fiftySandboxesAreOpenAtOnceAndGoWithTheServer() {
        try (Server server = new Server(
                cluster,
                "--code-sandbox.max-sessions=50",
                "--code-sandbox.memory=128MB",
                "--code-sandbox.workspace-size=8MB")) {
            List<Box> boxes = IntStream.range(0, 5)
                    .boxed()
                    .flatMap(batch -> open(server, 10).stream())
                    .toList();

            assertThat(cluster.running()).hasSize(50);
            for (int i = 0; i < boxes.size(); i++) {
                assertThat(stdout(boxes.get(i).js("console.log(%d, fs.readdirSync('.').join())".formatted(i))))
                        .isEqualTo(i + " main.cjs\n");
            }
        }
        EngineUnderTest.within(90).until(() -> cluster.containers().isEmpty());
        assertThat(cluster.kubectl("get", "leases", "-o=name")).isEmpty();
    }

    private static List<Box> open(Server server, int count) {
        return IntStream.range(0, count).mapToObj(i -> server.start("create_sandbox")).toList().stream()
                .map(server::payload)
                .map(created -> new Box(server, created.path("session_id").asString("none in " + created), ""))
                .peek(box -> assertThat(box.id()).doesNotStartWith("none in"))
                .toList();
    }
}
