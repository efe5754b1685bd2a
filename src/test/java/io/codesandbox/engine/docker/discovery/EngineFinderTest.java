package io.codesandbox.engine.docker.discovery;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SandboxProperties.Engine;
import io.codesandbox.engine.docker.EngineAnswers;
import io.codesandbox.engine.docker.MockEngine;
import io.codesandbox.model.Background;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
class EngineFinderTest {
    @TempDir
    Path folder;

    private final List<MockEngine> engines = new ArrayList<>();

    @AfterEach
    void stopEngines() throws IOException {
        for (MockEngine engine : engines) {
            engine.close();
        }
    }

    private MockEngine listen(String name) throws IOException {
        MockEngine engine = new MockEngine(folder.resolve(name));
        engines.add(engine);
        return engine;
    }

    private EngineFinder finder(Engine wanted) {
        return new EngineFinder(
                () -> Stream.of("a", "b", "c")
                        .map(name -> Endpoint.socket(name, folder.resolve(name)))
                        .toList(),
                wanted,
                "");
    }

    private static String describe(EngineFinder finder) {
        return finder.call(
                Background.HANG, ErrorCode.CONTAINER_UNAVAILABLE, "No answer.", ConnectedEngine::description);
    }

    @Test
    void callsFailOnlyUntilAnEngineAppears() throws IOException {
        EngineFinder finder = finder(Engine.AUTO);
        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> describe(finder)))
                .hasMessageContaining("Docker or Podman")
                .hasMessageNotContaining(folder.toString());
        listen("c").asDocker();
        assertThat(describe(finder)).isEqualTo("Docker 26.1");
    }

    @ParameterizedTest
    @CsvSource({"AUTO,Podman 4.3", "PODMAN,Podman 4.3", "DOCKER,Docker 26.1"})
    void theFirstEngineOfTheWantedKindThatAnswersIsUsed(Engine wanted, String description) throws IOException {
        listen("a");
        listen("b").asPodman();
        listen("c").asDocker();
        assertThat(describe(finder(wanted))).isEqualTo(description);
    }

    @Test
    void anUnfitEngineGivesItsReasonUnlessAFitOneFollows() throws IOException {
        listen("a")
                .asDocker()
                .answers
                .put(
                        "/v1.41/info",
                        EngineAnswers.with(EngineAnswers.DOCKER_INFO, "/MemoryLimit", "false")
                                .toString());
        EngineFinder finder = finder(Engine.AUTO);
        assertThat(assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> describe(finder)))
                .hasMessageContaining("memory limit");
        listen("b").asPodman();
        assertThat(describe(finder)).isEqualTo("Podman 4.3");
    }

    @ParameterizedTest
    @CsvSource({"1.24, 1.45, 1.41", "1.44, 1.52, 1.44", "1.12, 1.40, 1.40"})
    void pathsNameTheNearestApiVersionThatTheEngineOffers(String oldest, String newest, String used)
            throws IOException {
        MockEngine engine = listen("a");
        engine.answers.put(
                "/version",
                "{\"Version\":\"29\",\"MinAPIVersion\":\"%s\",\"ApiVersion\":\"%s\"}".formatted(oldest, newest));
        engine.answers.put("/v" + used + "/info", EngineAnswers.DOCKER_INFO);

        assertThat(describe(finder(Engine.AUTO))).isEqualTo("Docker 29");
    }

    @Test
    void aServerWithContainersNeverMovesToAnotherEngine() throws IOException {
        MockEngine first = listen("a").asDocker();
        listen("b").asPodman();
        EngineFinder finder = finder(Engine.AUTO);
        finder.pin(finder.call(Background.HANG, ErrorCode.CONTAINER_UNAVAILABLE, "No answer.", engine -> engine));
        first.close();
        finder.forget();
        assertRefused(ErrorCode.CONTAINER_UNAVAILABLE, () -> describe(finder));
        listen("a").asDocker();
        assertThat(describe(finder)).isEqualTo("Docker 26.1");
    }

    @Test
    void theEnginesWordsStayInTheCause() throws IOException {
        listen("a").asDocker();
        SandboxException refusal = assertRefused(
                ErrorCode.CONTAINER_START_FAILED,
                () -> finder(Engine.AUTO)
                        .call(
                                Background.HANG,
                                ErrorCode.CONTAINER_START_FAILED,
                                "No start.",
                                engine -> engine.api().get("/absent")));
        assertThat(refusal).hasMessage("No start.").cause().hasMessageContaining("the daemon's own words");
    }

    @Test
    void workThatHangsEndsAtItsDeadline() throws IOException {
        listen("a").asDocker();
        assertThat(assertRefused(
                        ErrorCode.CONTAINER_REMOVAL_FAILED,
                        () -> finder(Engine.AUTO)
                                .call(
                                        Duration.ofMillis(20),
                                        ErrorCode.CONTAINER_REMOVAL_FAILED,
                                        "No answer.",
                                        engine -> new CountDownLatch(1).await(1, TimeUnit.MINUTES))))
                .hasCauseInstanceOf(TimeoutException.class);
    }
}
