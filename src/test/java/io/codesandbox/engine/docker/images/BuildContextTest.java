package io.codesandbox.engine.docker.images;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import org.junit.jupiter.api.Test;

class BuildContextTest {
    @Test
    void anImageIsBuiltFromItsOwnLanguagesFilesAlone() {
        assertThat(BuildContext.of(BuiltInImage.JAVASCRIPT).files().keySet())
                .contains("Dockerfile", "native/supervisor/main.c", "rootfs/collect", "javascript/drivers/cells.cjs")
                .noneMatch(path -> path.startsWith("python/") || path.contains("example"));
        assertThat(BuildContext.of(BuiltInImage.PYTHON).files().keySet())
                .contains("python/drivers/cells.py", "python/collect-python")
                .noneMatch(path -> path.startsWith("javascript/"));
    }
}
