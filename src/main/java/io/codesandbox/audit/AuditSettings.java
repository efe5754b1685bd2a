package io.codesandbox.audit;

import io.codesandbox.config.SandboxProperties;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where the audit log goes, and when it is rotated. {@code file} is null when it is turned off. */
public record AuditSettings(@Nullable Path file, long maxBytes, int backups) {
    public static AuditSettings of(SandboxProperties all) {
        return new AuditSettings(
                all.auditEnabled() ? all.auditFile() : null, all.auditMaxSize().toBytes(), all.auditBackups());
    }
}
