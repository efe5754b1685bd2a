package io.codesandbox.config;

import io.codesandbox.model.Additions;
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
    SandboxProfiles profiles(SandboxProperties settings, Environment environment, Supplier<Additions> additions) {
        String image = environment.getProperty("CONTAINER_IMAGE", "");
        return new SandboxProfiles(settings, image, environment.getProperty("CONTAINER_LANGUAGE", ""), additions);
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
