package io.codesandbox.sandbox;

import io.codesandbox.config.PassedVariables;
import io.codesandbox.config.Policies;
import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.environment.ProjectEnvironment;
import io.codesandbox.kept.KeepSettings;
import io.codesandbox.kept.KeptSpace;
import io.codesandbox.kept.KeptStore;
import io.codesandbox.kept.record.Recorder;
import io.codesandbox.kept.record.Secrets;
import io.codesandbox.project.apply.ProjectWriter;
import io.codesandbox.sandbox.ahead.ProjectCopier;
import io.codesandbox.sandbox.ahead.ProjectSpare;
import io.codesandbox.sandbox.changes.ChangeSettings;
import io.codesandbox.sandbox.changes.ChangesExport;
import io.codesandbox.sandbox.container.AbandonedContainerSweep;
import io.codesandbox.sandbox.container.OwnedContainers;
import io.codesandbox.sandbox.container.PoolSettings;
import io.codesandbox.sandbox.container.SparePool;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.sandbox.run.SpareWarmer;
import io.codesandbox.sandbox.sync.ProjectLinks;
import io.codesandbox.sandbox.transfer.TransferFolders;
import io.codesandbox.sandbox.workspace.FileLimits;
import io.codesandbox.supervisor.Supervisor;
import io.codesandbox.supervisor.SupervisorClient;
import io.codesandbox.support.FailureText;
import io.codesandbox.support.Threads;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;

/** Gives each part of this package and its sub-packages its own settings and threads. */
@Configuration(proxyBeanMethods = false)
@EnableScheduling
class SandboxConfiguration {
    private static final Logger log = LoggerFactory.getLogger(SandboxConfiguration.class);

    /** Longer than the 5 s that a supervisor allows processes to die in. */
    static final Duration SUPERVISOR_PATIENCE = Duration.ofSeconds(10);

    @Bean
    SessionSettings sessionSettings(SandboxProperties all) {
        return SessionSettings.of(all);
    }

    @Bean
    OneShotSettings oneShotSettings(SandboxProperties all) {
        return OneShotSettings.of(all);
    }

    @Bean
    RunLimits runLimits(SandboxProperties all) {
        return RunLimits.of(all);
    }

    @Bean
    FileLimits fileLimits(SandboxProperties all) {
        return FileLimits.of(all);
    }

    @Bean
    TransferFolders transferFolders(SandboxProperties all) {
        return TransferFolders.of(all);
    }

    /** Asked anew at each use, since the client's roots decide it at the first call that needs it. */
    @Bean
    ProjectEnvironment.Folder projectFolder(TransferFolders folders) {
        return () -> folders.imports()
                .map(imports -> imports.location().path())
                .orElse(Path.of("").toAbsolutePath());
    }

    @Bean
    ProjectLinks projectLinks(SandboxProperties all, TransferFolders folders) {
        return new ProjectLinks(folders.imports().filter(folder -> all.commands()));
    }

    @Bean
    ProjectWriter projectWriter() {
        return new ProjectWriter(UserFolders.current().state().resolve("applying"));
    }

    @Bean
    KeptSpace keptSpace(SandboxProperties all, Clock clock) {
        return new KeptSpace(
                KeptStore.of(UserFolders.current()), KeepSettings.of(all), SessionResumer::isUnreachable, clock);
    }

    @Bean
    Recorder recorder(KeptSpace space, PassedVariables passed, Clock clock) {
        return new Recorder(space, new Secrets(passed.values().values(), space.store()), clock);
    }

    @Bean
    ChangesExport changesExport(SandboxProperties all, TransferFolders folders, ProjectWriter writer) {
        return new ChangesExport(folders, ChangeSettings.of(all), writer);
    }

    @Bean
    OwnedContainers ownedContainers(
            ContainerEngine engine, Supervisor.Connector connector, SandboxProperties all, Clock clock) {
        return new OwnedContainers(
                engine, connector, all.containerLabels(), Policies.of(all), all.sandboxTimeZone(), clock);
    }

    @Bean
    AbandonedContainerSweep sweep(ContainerEngine engine, SandboxProperties all, Clock clock) {
        return new AbandonedContainerSweep(engine, all.maxLifetime(), clock);
    }

    @Bean
    PoolSettings poolSettings(SandboxProperties all) {
        return PoolSettings.of(all, OneShotRunner.lifetime(all.maxTimeout()));
    }

    @Bean
    SparePool.Warmer spareWarmer(RunLimits limits, PassedVariables passed) {
        return new SpareWarmer(limits, passed);
    }

    @Bean
    SparePool sparePool(
            OwnedContainers containers,
            PoolSettings settings,
            SandboxProfiles profiles,
            SparePool.Warmer warmer,
            Clock clock,
            @Qualifier("poolWork") Executor background) {
        return new SparePool(containers, settings, profiles, warmer, clock, background);
    }

    @Bean
    ProjectSpare projectSpare(
            ContainerEngine engine,
            OwnedContainers containers,
            SparePool.Warmer warmer,
            ProjectLinks links,
            FileLimits files,
            PoolSettings settings,
            Clock clock,
            @Qualifier("poolWork") Executor background) {
        ProjectCopier copier = new ProjectCopier(engine, containers, warmer, links, files, settings);
        return new ProjectSpare(copier, containers, links, settings, clock, background);
    }

    @Bean
    Supervisor.Connector supervisorConnector(SandboxProperties all) {
        return SupervisorClient.connector(
                SUPERVISOR_PATIENCE, new Supervisor.Policy(!all.failClosed(), all.commands()));
    }

    /** Starts a little late, so that the call which emptied a shelf has the cores to itself. */
    @Bean
    Executor poolWork() {
        return CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS, Threads.reused("pool"));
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
