package io.codesandbox;

import io.codesandbox.cli.Arguments;
import io.codesandbox.cli.Commands;
import io.codesandbox.cli.Services;
import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.SettingsConfiguration;
import io.codesandbox.config.SettingsInForce;
import io.codesandbox.config.StartupFailures;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.docker.DockerConfiguration;
import io.codesandbox.engine.kubernetes.KubernetesConfiguration;
import java.util.List;
import java.util.Optional;
import org.springframework.context.ConfigurableApplicationContext;

/** Gives the commands the parts of the application that they need: the settings and an engine, but no server. */
final class CommandWiring implements Services.Source {

    static int run(Arguments arguments) throws InterruptedException {
        return Commands.run(arguments, new CommandWiring());
    }

    @Override
    public Services open(List<String> flags) {
        ConfigurableApplicationContext context = Application.application(
                        Application::warn,
                        SettingsConfiguration.class,
                        DockerConfiguration.class,
                        KubernetesConfiguration.class)
                .run(flags.toArray(String[]::new));
        SandboxProperties settings = context.getBean(SandboxProperties.class);
        return new Services(
                context.getBean(ContainerEngine.class),
                context.getBean(Inspector.class),
                context.getBeanProvider(ImageBuilder.class).getIfAvailable(),
                context.getBeanProvider(ImageStore.class).getIfAvailable(),
                context.getBean(SandboxProfiles.class),
                SettingsInForce.of(context.getEnvironment(), settings),
                settings.containerLabels(),
                context::close);
    }

    @Override
    public Optional<String> objection(List<String> flags) {
        try {
            Application.application(givenAlready -> {}, SettingsConfiguration.class)
                    .run(flags.toArray(String[]::new))
                    .close();
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(StartupFailures.explain(e));
        }
    }
}
