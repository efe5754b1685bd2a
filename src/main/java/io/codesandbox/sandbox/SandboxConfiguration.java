package io.codesandbox.sandbox;

import io.codesandbox.model.Threads;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;

/** The reaper's threads, and the way to supervisors. */
@Configuration(proxyBeanMethods = false)
@EnableScheduling
class SandboxConfiguration {
    /** Longer than the 5 s that a supervisor allows processes to die in. */
    private static final Duration SUPERVISOR_PATIENCE = Duration.ofSeconds(10);

    @Bean
    Supervisor.Connector supervisorConnector() {
        return SupervisorClient.connector(SUPERVISOR_PATIENCE);
    }

    /** Unlike Spring's pooled scheduler, this one does not hold up a shutdown for a task that waits on the engine. */
    @Bean
    TaskScheduler taskScheduler() {
        return new ConcurrentTaskScheduler(Executors.newScheduledThreadPool(3, Threads.named("reaper")));
    }
}
