package io.codesandbox.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.TestImage;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.utility.MountableFile;

/** Every user of an arm64 machine compiles the C during setup, where a warning is an error. Nothing is run here. */
@Testcontainers
class Arm64IT {
    private static final String COMPILER = "aarch64-linux-gnu-gcc-14";

    @Container
    final GenericContainer<?> compiler = new GenericContainer<>(TestImage.ARM64.tag)
            .withNetworkMode("none")
            .withEnv("CC", COMPILER)
            .withCommand("sleep", "600");

    @BeforeAll
    static void buildImage() {
        TestImage.ARM64.build();
    }

    @BeforeEach
    void copySources() throws Exception {
        compiler.copyFileToContainer(MountableFile.forHostPath("containers/native"), "/source");
    }

    @Test
    void everyProgramAndLibraryCompilesForArm64WithoutAWord() throws Exception {
        ExecResult build = build();
        assertThat(build.getStderr()).isEmpty();
        assertThat(build.getExitCode()).isZero();

        for (String output :
                List.of(".sandbox/supervisor", ".sandbox/relay", ".sandbox/probe", "usr/lib/libnss_loopback.so.2")) {
            assertThat(compiler.execInContainer("readelf", "--file-header", "/output/" + output)
                            .getStdout())
                    .as(output)
                    .containsPattern("Machine: +AArch64");
        }
    }

    /** A char has no sign on arm64, so this comparison draws a warning only there. */
    @Test
    void aWarningThatOnlyArm64GivesFailsTheBuild() throws Exception {
        compiler.execInContainer(
                "sh", "-c", "echo 'int negative(char c) { return c < 0; }' >/source/supervisor/0-warning.c");

        ExecResult build = build();

        assertThat(build.getStderr()).contains("-Werror=type-limits");
        assertThat(build.getExitCode()).isNotZero();
    }

    private ExecResult build() throws Exception {
        return compiler.execInContainer("sh", "/source/build-overlay", "/source", "/output");
    }
}
