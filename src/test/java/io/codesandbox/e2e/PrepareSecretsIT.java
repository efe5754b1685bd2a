package io.codesandbox.e2e;

import static io.codesandbox.e2e.ShopProject.TOKEN;
import static io.codesandbox.e2e.ShopProject.WITHHELD;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.support.Sha256;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.Shell;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Where the registry's token and the project's withheld files must not end up. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PrepareSecretsIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    @AutoClose
    private ShopProject shop;

    private String image = "";

    @BeforeAll
    void makeTheImage() throws IOException {
        shop = new ShopProject();
        image = shop.makeImage();
    }

    @Test
    void aPasswordWithASlashIsNotShown() throws IOException {
        String address = shop.registry.address().replace("://", "://me:with/a-slash@");
        shop.write("requirements.txt", "--extra-index-url " + address + "/simple\nalpha");
        Command done = shop.prepare();
        Files.delete(shop.folder.resolve("requirements.txt"));
        assertThat(done.exitCode()).isOne();
        assertThat(done.stdout() + done.stderr()).contains("****@").doesNotContain("a-slash");
    }

    @Test
    void aCredentialThatAKilledStepLeftIsClearedByTheNext() throws IOException {
        Path cache =
                Path.of(DOCKER.cli("volume", "inspect", "--format={{.Mountpoint}}", "code-sandbox-mcp-downloads-python")
                        .strip());
        Path marker = cache.resolve("uncleared-" + Sha256.of(TOKEN).substring(0, 3));
        Path left = Files.writeString(cache.resolve("left-" + UUID.randomUUID()), TOKEN);
        Files.createFile(marker);
        Files.setOwner(marker, Files.getOwner(cache.resolve("CACHEDIR.TAG")));
        shop.write("requirements.txt", "--unknown");
        shop.prepare();
        Files.delete(shop.folder.resolve("requirements.txt"));
        assertThat(left).doesNotExist();
        assertThat(marker).doesNotExist();
    }

    @Test
    void noCredentialOrWithheldFileIsInALayerTheHistoryOrACache() {
        assertThat(DOCKER.cli("history", "--no-trunc", image) + DOCKER.cli("inspect", image))
                .contains(image)
                .doesNotContain(TOKEN, WITHHELD);
        // The layers themselves, since a later one can hide a file. Only the top four are the project's.
        String layers =
                DOCKER.cli("inspect", "--format={{.GraphDriver.Data.UpperDir}}:{{.GraphDriver.Data.LowerDir}}", image);
        String places =
                String.join(" ", List.of(layers.strip().split(":")).subList(0, 4)) + " " + ShopProject.downloadCaches();

        assertThat(Shell.in(shop.folder, "grep -rlF npm_lifecycle_event " + places))
                .contains("gamma/secrets");
        ShopProject.assertNoSecretIn(places);
    }
}
