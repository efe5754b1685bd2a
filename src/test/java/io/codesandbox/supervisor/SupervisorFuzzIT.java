package io.codesandbox.supervisor;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.model.Capability;
import io.codesandbox.testing.Fuzzing;
import io.codesandbox.testing.TestImage;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.utility.MountableFile;

/** Runs src/test/rigs/fuzz, whose harness.c says what counts as a finding. */
@Testcontainers
class SupervisorFuzzIT {
    /** A finding names its conversation, which {@code -Dfuzz.first=N} then tries first. */
    private static final int FIRST = Integer.getInteger("fuzz.first", 1);

    private static final int CONVERSATIONS = Fuzzing.LONG ? 20_000 : 1000;

    /** Each supervisor gets PID and mount namespaces of its own, which Docker's defaults do not allow making. */
    @Container
    final GenericContainer<?> compiler = new GenericContainer<>(TestImage.FUZZ.tag)
            .withNetworkMode("none")
            .withCommand("sleep", "3600")
            .withCreateContainerCmdModifier(create -> create.getHostConfig()
                    .withCapAdd(Capability.SYS_ADMIN)
                    .withSecurityOpts(List.of("apparmor=unconfined"))
                    .withMemory(1L << 30)
                    .withPidsLimit(256L));

    @BeforeAll
    static void buildImage() {
        TestImage.FUZZ.build();
    }

    @Test
    void noConversationBreaksTheSanitizedSupervisorOrLeavesTheWorkspace() throws Exception {
        compiler.copyFileToContainer(MountableFile.forHostPath("containers/native/supervisor"), "/source/supervisor");
        compiler.copyFileToContainer(MountableFile.forHostPath("src/test/rigs/fuzz"), "/source/fuzz");
        var result = compiler.execInContainer("sh", "/source/fuzz/fuzz", "" + FIRST, "" + CONVERSATIONS);
        assertThat(result.getStdout()).as("%s", result.getStderr()).startsWith(CONVERSATIONS + " conversations");
        System.out.print("fuzz: the supervisor: " + result.getStdout());
    }
}
