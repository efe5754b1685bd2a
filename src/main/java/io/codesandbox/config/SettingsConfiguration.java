package io.codesandbox.config;

import io.codesandbox.model.Additions;
import io.codesandbox.model.BuiltInImage;
import java.time.Clock;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The settings as beans. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SandboxProperties.class)
public class SettingsConfiguration {
    @Bean
    @ConfigurationPropertiesBinding
    static SizeConverter sizeConverter() {
        return new SizeConverter();
    }

    @Bean
    SandboxProfiles profiles(SandboxProperties settings, Environment environment) {
        return new SandboxProfiles(
                settings,
                environment.getProperty("CONTAINER_IMAGE", ""),
                environment.getProperty("CONTAINER_LANGUAGE", ""),
                additions(settings));
    }

    /** A cluster has the added packages only if the operator has pushed that image and named it. */
    private static Supplier<Additions> additions(SandboxProperties settings) {
        boolean stockImageOnCluster = settings.engine() == SandboxProperties.Engine.KUBERNETES
                && settings.kubernetes().reference(BuiltInImage.TOOLBOX).equals(BuiltInImage.TOOLBOX.reference());
        return stockImageOnCluster
                ? () -> Additions.NONE
                : new CurrentAdditions(PackageList.fileIn(UserFolders.current().config()));
    }

    @Bean
    PassedVariables passedVariables(SandboxProperties settings) {
        return new PassedVariables(settings.passThroughEnv(), System.getenv());
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }
}
