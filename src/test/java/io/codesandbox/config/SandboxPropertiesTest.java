package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.codesandbox.config.review.StartupFailures;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxPropertiesTest {
    private static String startUpMessage(String... pairs) {
        Throwable failure = catchThrowable(() -> new SandboxProfiles(SettingsFixture.of(pairs), "", ""));
        assertThat(failure).as("a failed start").isNotNull();
        String message = StartupFailures.explain(failure);
        assertThat(message).hasLineCount(1).doesNotContain("Exception");
        return message;
    }

    @Test
    void aRuntimeIsNotSilentlyIgnoredOnACluster() {
        assertThat(startUpMessage("engine=kubernetes", "runtime=runsc")).contains("kubernetes.runtime-class");
    }

    @Test
    void theDefaultsAreTheDocumentedOnes() {
        SandboxProperties settings = SettingsFixture.of();
        assertThat(settings.maxLifetime()).hasSeconds(600);
        assertThat(settings.idleTimeout()).hasSeconds(180);
        assertThat(settings.maxSessions()).isEqualTo(3);
        assertThat(settings.timeout(null)).hasSeconds(30);
        assertThat(settings.maxTimeout()).hasSeconds(120);
        assertThat(settings.failClosed()).isTrue();
        assertThat(settings.auditEnabled()).isTrue();
        assertThat(settings.engine()).isEqualTo(SandboxProperties.Engine.AUTO);
        assertThat(settings.maxFileSize().toBytes()).isEqualTo(2 << 20);
        assertThat(settings.maxRequestSize().toBytes()).isEqualTo(8 << 20);
        assertThat(settings.maxOutputSize().toBytes()).isEqualTo(1 << 20);
        assertThat(settings.maxWorkspaceEntries()).isEqualTo(10_000);
        assertThat(settings.passThroughEnv()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "max-lifetime,30,14400",
        "idle-timeout,10,14400",
        "max-sessions,1,256",
        "max-timeout,1,3600",
        "default-timeout,1,120",
        "max-workspace-entries,10,200000",
        "max-one-shot-runs,1,256",
        "max-one-shot-queue,0,512",
        "pids,32,4096"
    })
    void aRangeIncludesItsEndsAndIsStatedWhenMissed(String key, int min, int max) {
        for (int value : List.of(min, max)) {
            assertThatCode(() -> new SandboxProfiles(SettingsFixture.of(key + "=" + value), "", ""))
                    .doesNotThrowAnyException();
        }
        for (int value : List.of(min - 1, max + 1)) {
            assertThat(startUpMessage(key + "=" + value)).contains("code-sandbox." + key, "from " + min + " to " + max);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "max-sessions=many, (CODE_SANDBOX_MAX_SESSIONS) must be a whole number",
        "max-lifetime=soon, (CODE_SANDBOX_MAX_LIFETIME) must be a number of seconds",
        "max-timeout=1500ms, (CODE_SANDBOX_MAX_TIMEOUT) must be whole seconds",
        "fail-closed=maybe, (CODE_SANDBOX_FAIL_CLOSED) must be true or false",
        "engine=other, (CODE_SANDBOX_ENGINE) must be one of",
        "runtime=../runc, (CODE_SANDBOX_RUNTIME) must be the name",
        "audit-log=audit.jsonl, (CODE_SANDBOX_AUDIT_LOG) must be an absolute path",
        "labels=team, (CODE_SANDBOX_LABELS) must be labels",
        "labels=io.code-sandbox-mcp.managed=false, (CODE_SANDBOX_LABELS) must not begin",
        "audit-max-size=1KB, (CODE_SANDBOX_AUDIT_MAX_SIZE) must be from 4 KiB",
        "memory=lots, (CODE_SANDBOX_MEMORY) must be a size",
        "memory=512, (CODE_SANDBOX_MEMORY) must be from 128 MiB",
        "cpus=NaN, (CODE_SANDBOX_CPUS) must be from 0.1",
        "workspace-size=257MB, (CODE_SANDBOX_WORKSPACE_SIZE) must be from 1 MiB to 256 MiB",
        "max-output-size=5MB, (CODE_SANDBOX_MAX_OUTPUT_SIZE) must be from 1 KiB to 4 MiB",
        "network=true, Unknown setting: code-sandbox.network",
        "profiles.data.image=mine:1, code-sandbox.profiles.data.language must be javascript or python",
        "profiles.python-offline.image=mine:1, is built in",
        "profiles.python-offline.pids=1, code-sandbox.profiles.python-offline.pids must be from 32"
    })
    void aBadValueGivesOneLineThatNamesIt(String pair, String words) {
        assertThat(startUpMessage(pair)).contains(words);
    }

    @Test
    void theDefaultTimeoutFollowsALowerMaximum() {
        assertThat(SettingsFixture.of("max-timeout=10").timeout(null)).hasSeconds(10);
    }
}
