package io.codesandbox.supply;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * A scanner passes an image in which it finds no packages, so the images must say truly what they hold.
 * These two are put together file by file. The toolbox keeps the records of its package managers. */
class ImagePackagesIT {
    private static final String RECORDS = "var/lib/dpkg/status.d/";
    private static final String LINKED = ".sandbox/linked/";
    private static final Map<BuiltInImage, ImageFiles> images = new TreeMap<>(Comparator.comparing(BuiltInImage::id));

    @BeforeAll
    static void exportTheImages() throws IOException {
        TestEngine.DOCKER.setUp();
        for (BuiltInImage builtIn : List.of(BuiltInImage.JAVASCRIPT, BuiltInImage.PYTHON)) {
            images.put(builtIn, ImageFiles.of(TestEngine.DOCKER, builtIn.reference()));
        }
    }

    @Test
    void eachImageNamesItsReleaseAndItsPackages() {
        assertThat(packages(images.get(BuiltInImage.JAVASCRIPT), "")).contains("libc6");
        assertThat(packages(images.get(BuiltInImage.PYTHON), ""))
                .contains("libc6", "python3.13-minimal", "python3-numpy", "python3-pandas", "tzdata");
    }

    @Test
    void packagesThatStayedInTheBuildStageAreNotNamed() {
        assertThat(images.values())
                .allSatisfy(image -> assertThat(packages(image, ""))
                        .doesNotContain("apt", "dpkg", "bash", "dash", "coreutils", "perl-base", "gcc"));
    }

    @Test
    void theLibrariesLinkedIntoTheSupervisorAreNamedApart() {
        assertThat(images.values())
                .allSatisfy(image -> assertThat(packages(image, LINKED))
                        .satisfiesExactly(
                                name -> assertThat(name).isEqualTo("libc6-dev"),
                                name -> assertThat(name).matches("libgcc-\\d+-dev")));
    }

    /** What is left is this project's own, and Node, which does not come from Debian. */
    @Test
    void everyBinaryBelongsToARecordedPackage() {
        images.forEach((builtIn, image) -> {
            Set<String> unowned = new TreeSet<>(image.binaries());
            unowned.removeAll(recordedFiles(image).keySet());
            unowned.removeIf(path -> builtIn.equals(BuiltInImage.JAVASCRIPT) && path.startsWith("usr/local/"));
            assertThat(unowned)
                    .containsExactly(
                            ".sandbox/probe", ".sandbox/relay", ".sandbox/supervisor", "usr/lib/libnss_loopback.so.2");
        });
    }

    @Test
    void everyRecordedFileIsThereAsDebianShippedIt() {
        for (ImageFiles image : images.values()) {
            assertThat(recordedFiles(image).entrySet())
                    .isNotEmpty()
                    .filteredOn(file -> !file.getValue().equals(image.md5s().get(file.getKey())))
                    .isEmpty();
        }
    }

    @Test
    void pythonLibrariesAreKnownAsDebiansOwn() {
        ImageFiles image = images.get(BuiltInImage.PYTHON);
        assertThat(image.md5s().keySet())
                .filteredOn(path -> path.matches(".*(\\.dist-info/METADATA|\\.egg-info(/PKG-INFO)?)"))
                .isNotEmpty()
                .allMatch(recordedFiles(image)::containsKey);
    }

    /** The packages recorded under a root, once the records are seen to have what a scanner reads. */
    private static Set<String> packages(ImageFiles image, String root) {
        String release = image.texts().get(root + "etc/debian_version");
        assertThat(release).matches("\\d+\\.\\d+\n");
        assertThat(image.texts().get(root + "etc/os-release"))
                .contains("\nID=debian\n", "VERSION_ID=\"" + release.substring(0, release.indexOf('.')) + "\"");
        Set<String> names = new TreeSet<>();
        image.texts().forEach((path, text) -> {
            if (path.startsWith(root + RECORDS) && !path.endsWith(".md5sums")) {
                String name = path.substring((root + RECORDS).length());
                assertThat(text)
                        .startsWith("Package: " + name + "\n")
                        .contains("\nStatus: install ok installed\n")
                        .containsPattern("\nVersion: \\d");
                names.add(name);
            }
        });
        return names;
    }

    /** MD5 by path. In the image, /lib, /lib64 and /sbin are links into /usr. */
    private static Map<String, String> recordedFiles(ImageFiles image) {
        Map<String, String> files = new TreeMap<>();
        for (String name : packages(image, "")) {
            image.texts()
                    .getOrDefault(RECORDS + name + ".md5sums", "")
                    .lines()
                    .forEach(line -> files.put(
                            line.substring(34).replaceFirst("^(lib|lib64|sbin)/", "usr/$1/"), line.substring(0, 32)));
        }
        return files;
    }
}
