package io.codesandbox.health;

import io.codesandbox.audit.AuditLog;
import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SettingException;
import io.codesandbox.doctor.Readiness;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.Inspector;
import io.codesandbox.sandbox.SandboxService;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.Environment;

/** Turns on the rest of Spring Boot, which other profiles leave out to start faster: the actuator and its web server. */
@Configuration(proxyBeanMethods = false)
@Profile("dev")
@EnableAutoConfiguration
class DevConfiguration {
    @Bean
    SandboxHealth sandboxHealthIndicator(
            ContainerEngine engine, Inspector inspector, SandboxProfiles profiles, SandboxService sandboxes) {
        return new SandboxHealth(new Readiness(engine, inspector), profiles, sandboxes);
    }

    @Bean
    SandboxMetrics sandboxMetrics(SandboxService sandboxes, AuditLog audit) {
        return new SandboxMetrics(sandboxes, audit);
    }

    /** Static, so that it refuses before any port is opened. */
    @Bean
    static BeanFactoryPostProcessor loopbackOnly(Environment environment) {
        return beans -> {
            requireLoopback("server.address", environment);
            // A separate management port listens on every interface unless it has an address of its own.
            if (Stream.of("management.server.address", "management.server.port")
                    .anyMatch(environment::containsProperty)) {
                requireLoopback("management.server.address", environment);
            }
        };
    }

    private static void requireLoopback(String property, Environment environment) {
        if (!environment.getProperty(property, "").matches("127(\\.\\d{1,3}){3}|::1|localhost")) {
            throw new SettingException(property + " must be a loopback address, such as 127.0.0.1.");
        }
    }
}
