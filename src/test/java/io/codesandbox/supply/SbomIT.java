package io.codesandbox.supply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.codesandbox.support.Sha256;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The bill of materials in the packaged jar, against what that jar holds. */
class SbomIT {
    private static final String LIBRARIES = "BOOT-INF/lib/";

    private static JsonNode bill;
    private static String version;
    /** SHA-256 by file name, which gives the artifact and its version. */
    private static final Map<String, String> packaged = new TreeMap<>();

    private static final Map<String, String> listed = new TreeMap<>();

    @BeforeAll
    static void readTheJar() throws IOException {
        try (JarFile jar = new JarFile(TestEngine.JAR.toFile())) {
            JarEntry entry = jar.getJarEntry("META-INF/sbom/application.cdx.json");
            assumeTrue(entry != null || System.getenv("CI") != null, "an offline build makes no bill of materials");
            assertThat(entry).as("the bill of materials").isNotNull();
            bill = JsonMapper.shared().readTree(jar.getInputStream(entry));
            version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
            for (JarEntry library : Collections.list(jar.entries())) {
                if (library.getName().startsWith(LIBRARIES) && !library.isDirectory()) {
                    packaged.put(
                            library.getName().substring(LIBRARIES.length()),
                            Sha256.of(jar.getInputStream(library).readAllBytes()));
                }
            }
        }
        for (JsonNode component : bill.get("components")) {
            listed.put(
                    component.get("name").asString() + "-"
                            + component.get("version").asString() + ".jar",
                    component
                            .path("hashes")
                            .valueStream()
                            .filter(hash -> hash.get("alg").asString().equals("SHA-256"))
                            .map(hash -> hash.get("content").asString())
                            .findFirst()
                            .orElse("no checksum"));
        }
    }

    @Test
    void itDescribesThisBuild() {
        assertThat(bill.get("bomFormat").asString()).isEqualTo("CycloneDX");
        assertThat(bill.at("/metadata/component/purl").asString())
                .startsWith("pkg:maven/io.codesandbox/code-sandbox-mcp@" + version + "?");
    }

    @Test
    void everyLibraryIsListedWithItsVersionAndChecksum() {
        assertThat(packaged).isNotEmpty();
        assertThat(listed).containsAllEntriesOf(packaged);
    }

    /** Boot's starters hold no code, so its plugin leaves them out of the jar. */
    @Test
    void nothingElseIsListedButStarters() {
        assertThat(listed.keySet())
                .filteredOn(name -> !packaged.containsKey(name))
                .allMatch(name -> name.startsWith("spring-boot-starter-"));
    }

    @Test
    void nothingIsListedThatOnlyTestsOrTheCompilerUse() {
        for (String unwanted : List.of(
                "junit",
                "assertj",
                "mockito",
                "awaitility",
                "jqwik",
                "archunit",
                "-test",
                "testcontainers",
                "value-")) {
            assertThat(listed.keySet()).noneMatch(name -> name.contains(unwanted));
        }
    }
}
