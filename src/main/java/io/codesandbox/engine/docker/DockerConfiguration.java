package io.codesandbox.engine.docker;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.UserFolders;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.EngineChoice;
import io.codesandbox.engine.ImageSteps;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.docker.discovery.Endpoints;
import io.codesandbox.engine.docker.discovery.EngineFinder;
import io.codesandbox.engine.docker.discovery.PodmanService;
import io.codesandbox.engine.docker.images.ContainerSteps;
import io.codesandbox.engine.docker.images.Images;
import io.codesandbox.engine.docker.images.OwnImages;
import java.nio.file.Path;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Docker or Podman as the engine. Nothing here touches the engine: the first call does. */
@Configuration(proxyBeanMethods = false)
@Conditional(EngineChoice.Local.class)
public class DockerConfiguration {
    @Bean
    PodmanService podmanService(SandboxProperties settings) {
        return new PodmanService(UserFolders.current(), settings.runtime());
    }

    @Bean
    EngineFinder engineFinder(SandboxProperties settings, PodmanService podman) {
        Endpoints endpoints = new Endpoints(UserFolders.current(), Path.of("/"), settings.engine(), podman.endpoint());
        return new EngineFinder(endpoints::inOrder, settings.engine(), settings.runtime());
    }

    @Bean
    Images images(EngineFinder finder) {
        return new Images(finder);
    }

    @Bean
    ContainerEngine containerEngine(EngineFinder finder, Images images) {
        return new DockerEngine(finder, images);
    }

    @Bean
    ImageSteps imageSteps(EngineFinder finder, Images images) {
        return new ContainerSteps(finder, images);
    }

    @Bean
    Inspector inspector(EngineFinder finder) {
        return new DockerInspector(finder);
    }

    @Bean
    @Lazy
    ImageStore imageStore(EngineFinder finder) {
        return new OwnImages(finder);
    }
}
