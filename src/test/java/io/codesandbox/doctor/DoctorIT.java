package io.codesandbox.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.SettingsConfiguration;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.ReportedLimits;
import io.codesandbox.engine.docker.DockerConfiguration;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.packages.PackagesConfiguration;
import io.codesandbox.testing.Command;
import io.codesandbox.testing.TestEngine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Doctor against real containers that were started with less than the server asks for. */
class DoctorIT {
    private static final TestEngine DOCKER = TestEngine.DOCKER;

    /** What the server asks for, as the docker program spells it. */
    private static final String HARDENED = """
            --rm -i --log-driver=none --network=none --user=65532:65532 --cap-drop=ALL --read-only
            --security-opt=no-new-privileges --ulimit=core=0 --pids-limit=128 --memory=512m --memory-swap=512m
            --cpu-period=100000 --cpu-quota=100000 --shm-size=16m --cgroupns=private --dns=127.0.0.1
            --tmpfs=/workspace:exec,size=64m,uid=65532 --tmpfs=/tmp:size=64m""";

    /** In each row the first text is replaced by the second. An empty last column shows that nothing else is amiss. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --rm                             | --rm                                         | ''
            --user=65532:65532               | --user=65532:0 --cap-add=CHOWN               | inspection,user,capabilities
            --security-opt=no-new-privileges | --security-opt=seccomp=unconfined            | inspection,handshake,seccomp
            --dns=127.0.0.1                  | --dns=192.0.2.1 --tmpfs=/more                | network,mounts
            --read-only                      | --ulimit=core=-1 --cpu-quota=200000          | inspection,handshake,read-only root,core dumps,CPU limit
            --pids-limit=128                 | --pids-limit=200 --memory-swap=1g --memory=1g | inspection,handshake,process limit,memory limit
            """)
    void eachWeaknessFailsItsOwnCheck(String from, String to, String failures) {
        String flags = HARDENED.replace(from, "") + " " + to;

        JsonNode report = examine(List.of(flags.strip().split("\\s+")));

        assertThat(report.get("checks")
                        .valueStream()
                        .filter(check -> check.get("status").asString().equals("fail")))
                .as("%s", report)
                .allMatch(check -> !check.get("remedy").asString().isEmpty())
                .extracting(check -> check.get("name").asString())
                .containsExactlyInAnyOrder(failures.isEmpty() ? new String[0] : failures.split(","));
        assertThat(report.get("ok").asBoolean()).isEqualTo(failures.isEmpty());
    }

    @Test
    void aMissingImageFailsWithItsRemedy() {
        Command doctor = Command.run(DOCKER.launcher(
                "doctor",
                "python",
                "--code-sandbox.profiles.own.image=localhost/absent:1",
                "--code-sandbox.profiles.own.language=python"));

        assertThat(doctor.exitCode()).isEqualTo(1);
        assertThat(doctor.stdout())
                .containsPattern("Profile own\n +FAIL +image: .*\n.*build or pull it")
                .contains(" 1 failed")
                .doesNotContain("javascript");
    }

    @Test
    void withNoEngineItShowsWhereItLooked() {
        Path socket = TestEngine.scratch().toAbsolutePath().resolve("none.sock");
        ProcessBuilder launcher = DOCKER.launcher("doctor");
        launcher.environment().put("DOCKER_HOST", "unix://" + socket);

        Command doctor = Command.run(launcher);

        assertThat(doctor.exitCode()).isEqualTo(1);
        assertThat(doctor.stdout())
                .contains("DOCKER_HOST, " + socket + ": absent")
                .containsPattern("FAIL +engine");
    }

    private static JsonNode examine(List<String> flags) {
        DOCKER.setUp();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new ApplicationContextRunner()
                .withUserConfiguration(
                        SettingsConfiguration.class, PackagesConfiguration.class, DockerConfiguration.class)
                .withPropertyValues(DOCKER.settings().toArray(String[]::new))
                .run(context -> {
                    Report report = new Report(new PrintStream(out, true, UTF_8), true);
                    new Doctor(
                                    new StartedByHand(context.getBean(ContainerEngine.class), flags),
                                    context.getBean(Inspector.class),
                                    context.getBean(SandboxProperties.class).containerLabels())
                            .examine(
                                    List.of(context.getBean(SandboxProfiles.class)
                                            .named(null)),
                                    report);
                    int exitCode = report.finish();
                    assertThat(exitCode).isEqualTo(out.toString(UTF_8).contains("\"fail\"") ? 1 : 0);
                });
        return JsonMapper.shared().readTree(out.toString(UTF_8));
    }

    /** The server's own start would refuse these containers before doctor could look at them. */
    private record StartedByHand(ContainerEngine real, List<String> flags) implements ContainerEngine {
        @Override
        public Attachment start(Launch launch) {
            List<String> command = new ArrayList<>(List.of("docker", "run", "--name", launch.name()));
            command.addAll(flags);
            command.addAll(
                    List.of(launch.image().id(), Long.toString(launch.lifetime().toSeconds())));
            try {
                Process process = new ProcessBuilder(command)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                return new Attachment(
                        process.getInputStream(),
                        process.getOutputStream(),
                        process.getOutputStream(),
                        new ReportedLimits(List.of(), false));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public String describe() {
            return real.describe();
        }

        @Override
        public Image resolve(SandboxProfile profile) {
            return real.resolve(profile);
        }

        @Override
        public List<Managed> list() {
            return real.list();
        }

        @Override
        public void remove(String name) {
            real.remove(name);
        }
    }
}
