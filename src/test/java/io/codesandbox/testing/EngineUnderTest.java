package io.codesandbox.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;

/** A real engine, as the contract suite drives it and witnesses it. */
public interface EngineUnderTest {
    /** On the containers of this JVM's servers, to tell them from those of other test runs and of the developer. */
    String OWN_LABEL = "test-run=" + UUID.randomUUID();

    /** The installed launcher with these arguments, ready to start. */
    ProcessBuilder launcher(String... arguments);

    /** The properties that choose this engine, each as name=value. */
    List<String> settings();

    /** The IDs of the containers that the tests' servers made. */
    Set<String> containers();

    /** Whoever made it. */
    boolean exists(String container);

    JsonNode inspect(String container);

    /** The ID of the container of that name, which must be running. */
    String requireRunning(String name);

    /** Ends a container from outside, and returns once it has stopped. */
    void kill(String container);

    /** For an engine that gets the large image only when a test needs it. */
    default void provideToolbox() {}

    /** Each look costs a process, so looking often would slow what is waited for. */
    static ConditionFactory within(int seconds) {
        return await().atMost(Duration.ofSeconds(seconds))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500));
    }

    default void awaitGone(String container) {
        within(30).until(() -> !exists(container));
    }

    /** Waits until a container has gone as far as it does by itself. */
    default void awaitEnded(String container) {
        awaitGone(container);
    }

    /** None of the developer's own settings reach this process, and their audit log is left alone. */
    static ProcessBuilder isolated(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.matches("(CODE_SANDBOX|CONTAINER|SPRING|KUBERNETES)_.*|KUBECONFIG"));
        environment.put("CODE_SANDBOX_POOL_SIZE", "0"); // so that each new container belongs to a call
        environment.put("CODE_SANDBOX_LABELS", OWN_LABEL);
        environment.put("XDG_CONFIG_HOME", TestEngine.scratch().toString());
        environment.put("XDG_STATE_HOME", TestEngine.scratch().toString());
        return builder;
    }
}
