package io.codesandbox;

import io.codesandbox.cli.Arguments;
import io.codesandbox.cli.Commands;
import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.SettingsConfiguration;
import io.codesandbox.config.review.SettingsInForce;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.docker.DockerConfiguration;
import io.codesandbox.engine.kubernetes.KubernetesConfiguration;
import io.codesandbox.environment.EnvironmentConfiguration;
import io.codesandbox.environment.Preparation;
import io.codesandbox.operator.Services;
import io.codesandbox.packages.PackagesConfiguration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.context.ConfigurableApplicationContext;

/** Gives the commands the parts of the application that they need: the settings and an engine, but no server. */
final class CommandWiring {
    private CommandWiring() {}

    static int run(Arguments arguments) throws InterruptedException {
        // A command may start Spring more than once, and each start finds the same things to warn of.
        Set<String> given = new HashSet<>();
        Consumer<String> warnOnce = warning -> {
            if (given.add(warning)) {
                Application.warn(warning);
            }
        };
        return Commands.run(arguments, flags -> open(flags, warnOnce));
    }

    private static Services open(List<String> flags, Consumer<String> warn) {
        ConfigurableApplicationContext context = Application.application(
                        warn,
                        SettingsConfiguration.class,
                        PackagesConfiguration.class,
                        EnvironmentConfiguration.class,
                        DockerConfiguration.class,
                        KubernetesConfiguration.class)
                .run(flags.toArray(String[]::new));
        SandboxProperties settings = context.getBean(SandboxProperties.class);
        return new Services(
                context.getBean(ContainerEngine.class),
                context.getBean(Inspector.class),
                context.getBeanProvider(ImageBuilder.class).getIfAvailable(),
                context.getBeanProvider(ImageStore.class).getIfAvailable(),
                context.getBeanProvider(Preparation.class).getIfAvailable(),
                context.getBean(SandboxProfiles.class),
                SettingsInForce.of(context.getEnvironment(), settings),
                settings.containerLabels(),
                context::close);
    }
}
