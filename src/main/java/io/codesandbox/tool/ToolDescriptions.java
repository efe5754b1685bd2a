package io.codesandbox.tool;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SandboxProperties;
import io.codesandbox.mcp.binding.DescriptionPlaceholders;
import io.codesandbox.model.Language;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.sandbox.run.RunLimits;
import io.codesandbox.support.Sizes;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The configured limits, in the words that descriptions use. */
@Configuration(proxyBeanMethods = false)
class ToolDescriptions {
    static final String SESSION_ID = "From create_sandbox.";
    static final String OVERWRITE = "Replace files that exist. Default false.";
    static final String STDIN = "Text for standard input. Default empty.";
    static final String MAX_OUTPUT =
            "Bytes shown of each stream, as its head and tail: 1 to {max_output}, default {default_output}.";
    static final String TIMEOUT = "Seconds until the program is killed: 1 to {max_timeout}, default {default_timeout}.";

    @Bean
    DescriptionPlaceholders terms(SandboxProperties settings, SandboxProfiles profiles) {
        Map<String, Object> placeholders = new HashMap<>();
        placeholders.put("lifetime", settings.maxLifetime().toSeconds());
        placeholders.put("idle", settings.idleTimeout().toSeconds());
        placeholders.put("sessions", settings.maxSessions());
        placeholders.put("max_timeout", settings.maxTimeout().toSeconds());
        placeholders.put("default_timeout", settings.timeout(null).toSeconds());
        placeholders.put("file_size", Sizes.words(settings.maxFileSize().toBytes()));
        placeholders.put("request_size", Sizes.words(settings.maxRequestSize().toBytes()));
        placeholders.put("output_size", Sizes.words(settings.maxOutputSize().toBytes()));
        placeholders.put("max_output", settings.maxOutputSize().toBytes());
        placeholders.put("default_output", RunLimits.of(settings).defaultShownBytes());
        placeholders.put("entries", settings.maxWorkspaceEntries());
        placeholders.put(
                "failure_policy",
                settings.failClosed()
                        ? "A timeout, or a link or special file left in the workspace, destroys the session."
                        : "After a timeout the files are kept.");
        placeholders.put(
                "profiles",
                profiles.forSessions().stream()
                        .map(profile -> "'" + profile.name() + "' ("
                                + profile.languages().stream().map(Language::id).collect(Collectors.joining(", "))
                                + "): " + describe(profile))
                        .collect(Collectors.joining(" ")));
        Language.ALL.forEach(language -> placeholders.put(language.id(), describe(profiles.forOneShot(language))));
        return new DescriptionPlaceholders(placeholders);
    }

    private static String describe(SandboxProfile profile) {
        Resources limits = profile.resources();
        return "%s; %s memory, %s CPU, %s workspace."
                .formatted(
                        profile.description(), Sizes.words(limits.memoryBytes()),
                        BigDecimal.valueOf(limits.cpus()).stripTrailingZeros().toPlainString(),
                                Sizes.words(limits.workspaceBytes()));
    }
}
