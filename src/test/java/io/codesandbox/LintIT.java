package io.codesandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.TestImage;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.utility.MountableFile;

/** The linters for shell, Python and JavaScript run in a container, so that no machine has to install them. */
@Testcontainers
class LintIT {
    @Container
    final GenericContainer<?> linters =
            new GenericContainer<>(TestImage.LINT.tag).withNetworkMode("none").withCommand("sleep", "600");

    @BeforeAll
    static void buildImage() {
        TestImage.LINT.build();
    }

    @Test
    void theScriptsAndDriversAreClean() throws Exception {
        for (String path : List.of("containers", "src/dist", "src/test", ".ci", "mvnw")) {
            linters.copyFileToContainer(MountableFile.forHostPath(path), "/lint/project/" + path);
        }
        var result = linters.execInContainer("sh", "/lint/project/src/test/rigs/lint/lint");
        assertThat(result.getStdout()).as(result.getStderr()).endsWith("lint: clean\n");
    }
}
