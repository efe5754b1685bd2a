package io.codesandbox.audit;

import io.codesandbox.config.SandboxProperties;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The audit log as a bean. */
@Configuration(proxyBeanMethods = false)
class AuditConfiguration {
    @Bean
    AuditLog auditLog(SandboxProperties settings, Clock clock) {
        return new AuditLog(AuditSettings.of(settings), clock);
    }
}
