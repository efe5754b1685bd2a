package io.codesandbox.engine.kubernetes;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.config.KubernetesSettings;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.model.Resources;
import io.codesandbox.support.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnreachableClusterTest {
    @Test
    void aStartIsRefusedAndLeavesNothingToRemove(@TempDir Path folder) throws IOException {
        try (ServerSocket api = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            Threads.start("hang-up", () -> hangUpOnAll(api));
            Path file = Files.writeString(folder.resolve("config"), """
                    current-context: own
                    clusters: [{name: own, cluster: {server: "http://127.0.0.1:%d"}}]
                    contexts: [{name: own, context: {cluster: own}}]
                    """.formatted(api.getLocalPort()));
            KubernetesSettings settings =
                    SettingsFixture.of("kubernetes.kubeconfig=" + file).kubernetes();
            try (Cluster cluster = new Cluster(new Kubeconfig(settings))) {
                KubernetesEngine engine = new KubernetesEngine(cluster, settings);
                var launch = new ContainerEngine.Launch(
                        "name",
                        new ContainerEngine.Image("image:1", Map.of()),
                        new Resources(1 << 29, 1, 128, 1 << 26, 64L << 20, false),
                        Duration.ofMinutes(1),
                        Instant.EPOCH,
                        Map.of());

                assertThatThrownBy(() -> engine.start(launch)).hasMessageContaining("cluster does not answer");
                engine.remove("name");
                assertThatThrownBy(() -> engine.remove("another")).hasMessageContaining("cluster does not answer");

                // A spare that is started during the shutdown must not get a new owner, which nobody would delete.
                OwnerLeases leases = new OwnerLeases(cluster, "owner");
                leases.release();
                assertThatThrownBy(leases::forNewPod).hasMessageContaining("shutting down");
            }
        }
    }

    private static void hangUpOnAll(ServerSocket api) {
        try {
            while (true) {
                api.accept().close();
            }
        } catch (IOException expected) {
            // The test is over.
        }
    }
}
