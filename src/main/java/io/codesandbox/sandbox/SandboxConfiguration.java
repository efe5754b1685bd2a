package io.codesandbox.sandbox;

import io.codesandbox.model.FailureText;
import io.codesandbox.model.Threads;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;

/** The reaper's and the pool's threads, and the way to supervisors. */
@Configuration(proxyBeanMethods = false)
@EnableScheduling
class SandboxConfiguration {
    private static final Logger log = LoggerFactory.getLogger(SandboxConfiguration.class);

    /** Longer than the 5 s that a supervisor allows processes to die in. */
    static final Duration SUPERVISOR_PATIENCE = Duration.ofSeconds(10);

    @Bean
    Supervisor.Connector supervisorConnector() {
        return SupervisorClient.connector(SUPERVISOR_PATIENCE);
    }

    /** Starts a little late, so that the call which emptied a shelf has the cores to itself. */
    @Bean
    Executor poolWork() {
        return CompletableFuture.delayedExecutor(
                50, TimeUnit.MILLISECONDS, Executors.newCachedThreadPool(Threads.named("pool")));
    }

    /** Unlike Spring's pooled scheduler, this one does not hold up a shutdown for a task that waits on the engine. */
    @Bean
    TaskScheduler taskScheduler() {
        var scheduler = new ConcurrentTaskScheduler(Executors.newScheduledThreadPool(4, Threads.named("reaper")));
        Set<String> logged = ConcurrentHashMap.newKeySet();
        // The task stays scheduled, so it may fail in the same place every second.
        scheduler.setErrorHandler(failure -> {
            if (logged.add(FailureText.locate(failure))) {
                log.error("A background task failed, and will run again", failure);
            } else {
                log.debug("A background task failed again with {}", FailureText.locate(failure));
            }
        });
        return scheduler;
    }
}
