package io.codesandbox.supply;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ConfigurationMetadataIT {
    @Test
    void theJarDescribesTheSettingsWithTheirDefaults() throws IOException {
        try (JarFile jar = new JarFile(TestEngine.JAR.toFile())) {
            JarEntry entry = jar.getJarEntry("META-INF/spring-configuration-metadata.json");
            assertThat(entry).isNotNull();
            assertThat(JsonMapper.shared()
                            .readTree(jar.getInputStream(entry))
                            .get("properties")
                            .valueStream()
                            .map(setting -> setting.get("name").asString() + "="
                                    + setting.path("defaultValue").asString("")))
                    .contains(
                            "code-sandbox.memory=512MB",
                            "code-sandbox.fail-closed=true",
                            "code-sandbox.kubernetes.cpu-request=0.1");
        }
    }
}
