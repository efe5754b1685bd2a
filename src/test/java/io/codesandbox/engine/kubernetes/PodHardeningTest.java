package io.codesandbox.engine.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.PodDifference;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxException;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class PodHardeningTest {
    private static final Resources RESOURCES = new Resources(512L << 20, 1, 128, 64L << 20, 64L << 20, false);
    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private static KubernetesSettings settings(String... pairs) {
        return SettingsFixture.of(
                        Arrays.stream(pairs).map(pair -> "kubernetes." + pair).toArray(String[]::new))
                .kubernetes();
    }

    private static Pod pod(KubernetesSettings settings, String image) {
        return new PodManifest(settings, "owner")
                .of(new ContainerEngine.Launch(
                        "name",
                        new ContainerEngine.Image(image, Map.of()),
                        RESOURCES,
                        Duration.ofMinutes(1),
                        Instant.ofEpochSecond(1000),
                        Map.of("team", "red")));
    }

    /** Each row sets one field, as a webhook might. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /spec                                           | hostNetwork              | true                 | private namespaces
            /spec                                           | shareProcessNamespace    | true                 | private namespaces
            /spec                                           | initContainers           | [{"name": "mesh"}]   | other containers
            /spec                                           | restartPolicy            | "Always"             | a single life
            /spec                                           | runtimeClassName         | "runc"               | runtime class
            /spec                                           | enableServiceLinks       | true                 | service links
            /spec                                           | dnsPolicy                | "ClusterFirst"       | DNS
            /spec                                           | securityContext          | {"fsGroup": 1}       | privileges
            /spec/containers/0                              | command                  | ["/agent"]           | other commands
            /spec/containers/0                              | lifecycle                | {"postStart": {}}    | other commands
            /spec/containers/1                              | readinessProbe           | {"exec": {}}         | other commands
            /spec/containers/0                              | env | [{"name": "A", "valueFrom": {"secretKeyRef": {}}}] | secrets
            /spec/containers/0/securityContext              | runAsGroup               | 0                    | privileges
            /spec/containers/0/securityContext              | appArmorProfile          | {"type": "Unconfined"} | privileges
            /spec/volumes/0/emptyDir                        | medium                   | ""                   | volumes on disk
            /spec/volumes/2/emptyDir                        | sizeLimit                | "1Gi"                | volumes on disk
            /spec/containers/0/volumeMounts/0               | mountPath                | "/var/run/secrets"   | tokens
            /spec/containers/0                              | terminationMessagePath   | "/tmp/log"           | termination log
            /spec/containers/0/securityContext              | runAsUser                | 1000                 | a user for each Pod
            /spec/containers/0/securityContext              | readOnlyRootFilesystem   | false                | privileges
            /spec/containers/0/securityContext/capabilities | add                      | ["NET_RAW"]          | privileges
            /spec/containers/1/securityContext              | allowPrivilegeEscalation | true                 | privileges
            /spec/containers/0/resources/limits             | memory                   | "1Gi"                | the memory limit
            /spec/containers/0/resources/limits             | example.com/gpu          | "1"                  | devices
            /spec/containers/0/resources/requests           | memory                   | "1Mi"                | swap
            /spec/containers/0/resources                    | limits                   | {"memory": "512Mi"}  | the CPU limit
            """)
    void aChangedPodIsRefused(String parent, String field, String value, String words) {
        KubernetesSettings settings = settings("runtime-class=gvisor");
        Pod sound = pod(settings, "image:1");
        PodHardening.verify(sound, RESOURCES, settings);
        JsonNode tree = JsonMapper.shared().readTree(JSON.asJson(sound));
        ((ObjectNode) tree.at(parent)).set(field, JsonMapper.shared().readTree(value));

        assertThatThrownBy(() -> PodHardening.verify(JSON.unmarshal(tree.toString(), Pod.class), RESOURCES, settings))
                .isInstanceOf(SandboxException.class)
                .hasMessageContaining(words);
    }

    @Test
    void theOperatorsChoicesReachThePodAndOnlyADigestIsPulled() {
        KubernetesSettings settings = settings("node-selector=example.com/pool=sandboxes,spot=", "pull-secret=login");
        PodSpec spec =
                pod(settings, "images.example/js@sha256:" + "0".repeat(64)).getSpec();

        assertThat(pod(settings, "js:1").getMetadata().getLabels()).containsEntry("team", "red");
        assertThat(spec.getNodeSelector()).isEqualTo(Map.of("example.com/pool", "sandboxes", "spot", ""));
        assertThat(spec.getImagePullSecrets()).containsExactly(new LocalObjectReference("login"));
        assertThat(spec.getContainers())
                .allMatch(container -> container.getImagePullPolicy().equals("IfNotPresent"));
        assertThat(pod(settings, "js:1").getSpec().getContainers())
                .allMatch(container -> container.getImagePullPolicy().equals("Never"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "namespace=A/b",
                "node-selector=pool",
                "runtime-class=a b",
                "images.python=../x",
                "cpu-request=0",
                "kubeconfig=relative"
            })
    void aBadSettingIsNamed(String pair) {
        assertThatThrownBy(() -> settings(pair))
                .rootCause()
                .hasMessageContaining("code-sandbox.kubernetes." + pair.split("=", 2)[0]);
    }

    @Test
    void theManualHasARowForEachDifferenceAndSetting() throws IOException {
        String manual = Files.readString(Path.of("docs/kubernetes.md"));

        assertThat(Stream.concat(
                        Arrays.stream(PodDifference.values()).map(PodDifference::name),
                        Arrays.stream(KubernetesSettings.class.getRecordComponents())
                                .map(setting -> setting.getName().replaceAll("[A-Z]", "-$0"))))
                .allSatisfy(name -> assertThat(manual).contains("\n| `" + name.toLowerCase(Locale.ROOT) + "` |"));
    }
}
