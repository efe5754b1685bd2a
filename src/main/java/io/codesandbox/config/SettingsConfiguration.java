package io.codesandbox.config;

import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The settings as beans. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SandboxProperties.class)
public class SettingsConfiguration {
    @Bean
    SandboxProfiles profiles(SandboxProperties settings, Environment environment) {
        return new SandboxProfiles(
                settings,
                environment.getProperty("CONTAINER_IMAGE", ""),
                environment.getProperty("CONTAINER_LANGUAGE", ""));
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
