package io.codesandbox.audit;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SessionId;
import io.codesandbox.model.result.RunResult;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One line of the audit log. It takes only numbers, flags and fixed words, so content cannot get in. */
public final class AuditRecord {
    /** The counts that a line may hold. */
    public enum Count {
        EXIT_CODE,
        FILE_COUNT,
        SUBMITTED_BYTES,
        STDOUT_BYTES,
        STDERR_BYTES
    }

    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final String tool;
    private final String result;
    private final Duration duration;

    /** {@code tool}: one of the server's own names, never the client's text. */
    public AuditRecord(String tool, @Nullable SessionId session, @Nullable ErrorCode failure, Duration duration) {
        this.tool = tool;
        this.result = failure == null ? "ok" : failure.name();
        this.duration = duration;
        fields.put("tool", tool);
        if (session != null) {
            fields.put("session_hash", session.hash());
        }
        fields.put("result", result);
        fields.put("duration_ms", duration.toMillis());
    }

    public AuditRecord count(Count count, long value) {
        fields.put(count.name().toLowerCase(Locale.ROOT), value);
        return this;
    }

    public AuditRecord run(RunResult run) {
        fields.put("timed_out", run.timedOut());
        return count(Count.EXIT_CODE, run.exitCode())
                .count(Count.STDOUT_BYTES, run.stdoutBytes())
                .count(Count.STDERR_BYTES, run.stderrBytes());
    }

    public AuditRecord cleanup(CallContext.@Nullable Cleanup result) {
        if (result != null) {
            fields.put("cleanup_result", result.name().toLowerCase(Locale.ROOT));
        }
        return this;
    }

    public String tool() {
        return tool;
    }

    public String result() {
        return result;
    }

    public Duration duration() {
        return duration;
    }

    Map<String, Object> fields() {
        return fields;
    }
}
