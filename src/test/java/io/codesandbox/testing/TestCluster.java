package io.codesandbox.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A namespace of its own, made from config/kubernetes/, on the cluster that TEST_KUBECONFIG names and on no other. The
 * server gets only the Role's account. kubectl is the independent witness.
 */
public final class TestCluster implements EngineUnderTest, AutoCloseable {
    private static final String KUBECONFIG = System.getenv().getOrDefault("TEST_KUBECONFIG", "");
    private static final String MANAGED = "--selector=io.code-sandbox-mcp.managed=true";
    private static @Nullable Path installed;

    private final String namespace =
            "code-sandbox-test-" + UUID.randomUUID().toString().substring(0, 8);
    private final Path account;

    public TestCluster() {
        if (KUBECONFIG.isEmpty()) {
            System.err.println(
                    "\n*** KUBERNETES TESTS SKIPPED: TEST_KUBECONFIG names no cluster; .ci/cluster starts one ***\n");
            Assumptions.abort("TEST_KUBECONFIG is not set");
        }
        try (Stream<Path> files = Files.list(Path.of("config/kubernetes"))) {
            List<String> documents = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                documents.add(Files.readString(file).replaceAll("(?m): code-sandbox$", ": " + namespace));
            }
            apply(String.join("---\n", documents));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Pods are refused until the cluster has made the default account and counted the quota.
        awaitQuota("sandboxes");
        EngineUnderTest.within(60).until(() -> kubectl("get", "serviceaccounts").contains("default"));
        this.account = kubeconfigFor("code-sandbox-mcp");
    }

    public void awaitQuota(String name) {
        EngineUnderTest.within(60)
                .until(() -> !kubectl("get", "quota", name, "-o=jsonpath={.status.used}")
                        .isEmpty());
    }

    /** A kubeconfig that holds only this ServiceAccount's token, with the namespace in its context. */
    public Path kubeconfigFor(String serviceAccount) {
        JsonNode admin = JsonMapper.shared().readTree(kubectl("config", "view", "--minify", "--flatten", "-o=json"));
        return write(JsonMapper.shared()
                .writeValueAsString(Map.of(
                        "apiVersion",
                        "v1",
                        "kind",
                        "Config",
                        "current-context",
                        "test",
                        "clusters",
                        List.of(Map.of("name", "test", "cluster", admin.at("/clusters/0/cluster"))),
                        "users",
                        List.of(Map.of(
                                "name",
                                "test",
                                "user",
                                Map.of(
                                        "token",
                                        kubectl("create", "token", serviceAccount)
                                                .strip()))),
                        "contexts",
                        List.of(Map.of(
                                "name",
                                "test",
                                "context",
                                Map.of("cluster", "test", "user", "test", "namespace", namespace))))));
    }

    public String namespace() {
        return namespace;
    }

    public String kubectl(String... arguments) {
        return Command.run(Stream.concat(
                                Stream.of("kubectl", "--kubeconfig", KUBECONFIG, "--namespace", namespace),
                                Arrays.stream(arguments))
                        .toArray(String[]::new))
                .succeeded();
    }

    public void apply(String manifest) {
        kubectl("apply", "-f", write(manifest).toString());
    }

    public static Path write(String content) {
        try {
            return Files.writeString(TestEngine.scratch().resolve("file"), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public ProcessBuilder launcher(String... arguments) {
        return process(Stream.concat(Stream.of(install().toString()), Arrays.stream(arguments))
                .toList());
    }

    /** Once, as a user with no Docker would. */
    private Path install() {
        synchronized (TestCluster.class) {
            if (installed == null) {
                List<String> arguments = new ArrayList<>(List.of("javascript"));
                settings().forEach(setting -> arguments.add("--" + setting));
                Installed setup = Installed.by(EngineUnderTest.isolated(List.of()), arguments, () -> {});
                assertThat(setup.output()).contains("Engine: Kubernetes", "Primes below 30");
                installed = setup.launcher();
            }
            return installed;
        }
    }

    private ProcessBuilder process(List<String> command) {
        ProcessBuilder builder = EngineUnderTest.isolated(command);
        for (String setting : settings()) {
            String[] parts = setting.split("=", 2);
            builder.environment().put(parts[0].toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"), parts[1]);
        }
        return builder;
    }

    @Override
    public List<String> settings() {
        return List.of(
                "code-sandbox.engine=kubernetes",
                "code-sandbox.kubernetes.kubeconfig=" + account.toAbsolutePath(),
                "code-sandbox.kubernetes.cpu-request=0.02",
                "code-sandbox.kubernetes.images.javascript=" + image(BuiltInImage.JAVASCRIPT),
                "code-sandbox.kubernetes.images.toolbox=" + image(BuiltInImage.TOOLBOX),
                "code-sandbox.kubernetes.images.python=" + image(BuiltInImage.PYTHON));
    }

    public static String image(BuiltInImage builtIn) {
        return System.getenv()
                .getOrDefault("TEST_" + builtIn.id().toUpperCase(Locale.ROOT) + "_IMAGE", builtIn.reference());
    }

    @Override
    public Set<String> containers() {
        return pods(MANAGED);
    }

    public Set<String> running() {
        return pods("--field-selector=status.phase=Running");
    }

    private Set<String> pods(String selector) {
        return kubectl("get", "pods", selector, "-o=name")
                .lines()
                .map(name -> name.replace("pod/", ""))
                .collect(Collectors.toSet());
    }

    @Override
    public boolean exists(String pod) {
        return containers().contains(pod);
    }

    @Override
    public JsonNode inspect(String pod) {
        return JsonMapper.shared().readTree(kubectl("get", "pod", pod, "-o=json"));
    }

    @Override
    public String requireRunning(String name) {
        assertThat(running()).contains(name);
        return name;
    }

    @Override
    public void kill(String pod) {
        kubectl("delete", "pod", pod);
    }

    @Override
    public void awaitEnded(String pod) {
        EngineUnderTest.within(30).until(() -> !running().contains(pod));
    }

    @Override
    public void close() {
        kubectl("delete", "namespace", namespace, "--wait=false");
    }
}
