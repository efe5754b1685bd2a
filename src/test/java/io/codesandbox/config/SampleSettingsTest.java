package io.codesandbox.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.cli.Arguments;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.Language;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxProfile;
import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keeps config/ and the manual in step with the code. */
class SampleSettingsTest {

    private static final Path SAMPLE = Path.of("config/application.yaml");
    private static final Path CLIENTS = Path.of("config/clients");
    private static final String LAUNCHER = "/.local/bin/code-sandbox-mcp";

    /** In the sample, a "#" before a key disables a setting, while "# " starts prose. */
    private static final Pattern DISABLED = Pattern.compile("(?m)^( *)#(?=\\w|  )");

    @Test
    void theSampleAsShippedOnlyAddsAProfile() throws IOException {
        SandboxProperties settings = bind(Files.readString(SAMPLE));

        assertThat(settings)
                .usingRecursiveComparison()
                .ignoringFields("profiles")
                .isEqualTo(bind(""));
        SandboxProfile large = new SandboxProfiles(settings, "", "").named("python-large");
        assertThat(large.languages()).containsExactly(Language.PYTHON);
        assertThat(large.image()).isInstanceOf(BuiltInImage.class);
        assertThat(large.resources())
                .isEqualTo(new Resources(2048L * Sizes.MIB, 2, 128, 512L * Sizes.MIB, 64L << 20, false));
    }

    @Test
    void theSampleShowsTheRealDefaults() throws IOException {
        SandboxProperties settings = bind(sampleWithEverythingEnabled());
        SandboxProperties defaults = bind("");

        assertThat(settings)
                .usingRecursiveComparison()
                .ignoringFields(
                        "defaultTimeout", "poolSize", "auditLog", "runtime", "passThroughEnv", "profiles", "kubernetes")
                .isEqualTo(defaults);
        assertThat(settings.defaultTimeout()).isEqualTo(defaults.timeout(null));
        assertThat(settings.maxLifetime()).isEqualTo(Duration.ofMinutes(10));
    }

    @Test
    void theSamplesExamplesBind() throws IOException {
        SandboxProperties settings = bind(sampleWithEverythingEnabled());

        assertThat(settings.auditFile()).isAbsolute().endsWithRaw(Path.of("logs", "code-sandbox.jsonl"));
        assertThat(settings.runtime()).isEqualTo("runsc");
        assertThat(settings.kubernetes().nodeLabels()).containsEntry("pool", "sandboxes");
        assertThat(settings.passThroughEnv()).containsExactly("REPORT_LOCALE", "REPORT_YEAR");
        SandboxProfile extra = new SandboxProfiles(settings, "", "").named("python-extra");
        assertThat(extra.image().reference()).isEqualTo("python-extra:1");
        assertThat(extra.description()).isEqualTo("Python 3 with PyYAML");
    }

    @Test
    void theSampleNamesEverySetting() throws IOException {
        String sample = sampleWithEverythingEnabled();

        assertThat(keys(SandboxProperties.class))
                .allSatisfy(key -> assertThat(sample).contains("\n  " + key + ":"));
    }

    @Test
    void theManualHasARowForEverySetting() throws IOException {
        String manual = Files.readString(Path.of("docs/configuration.md"));

        assertThat(keys(SandboxProperties.class))
                .allSatisfy(key -> assertThat(manual).contains("\n| `" + key + "` |"));
        String withProfiles = manual + Files.readString(Path.of("docs/profiles.md"));
        assertThat(keys(SandboxProperties.ProfileSettings.class))
                .allSatisfy(key -> assertThat(withProfiles).contains("\n| `" + key + "` |"));
    }

    @Test
    void theCodexEntryStartsTheServer() throws IOException {
        String toml = Files.readString(CLIENTS.resolve("codex.toml"));

        assertThat(toml).contains("\n[mcp_servers.code-sandbox]\n");

        assertThat(tomlValue(toml, "tool_timeout_sec").asLong())
                .as("the agent profile's max-timeout")
                .isGreaterThan(600);
        assertThat(settingsOf(tomlValue(toml, "command"), tomlValue(toml, "args")))
                .containsExactly("--spring.profiles.active=agent");
    }

    @Test
    void theClaudeCodeEntryStartsTheServer() throws IOException {
        JsonNode entry = jsonEntry("claude-code.json");

        assertThat(settingsOf(entry.path("command"), entry.path("args")))
                .containsExactly("--spring.profiles.active=agent");
    }

    @Test
    void theGeminiEntrySetsTheVariableThatItPassesThrough() throws IOException {
        JsonNode entry = jsonEntry("gemini.json");

        assertThat(settingsOf(entry.path("command"), entry.path("args")))
                .containsExactly("--spring.profiles.active=agent", "--code-sandbox.pass-through-env=REPORT_LOCALE");
        assertThat(entry.path("env").propertyNames()).containsExactly("REPORT_LOCALE");
    }

    private static String sampleWithEverythingEnabled() throws IOException {
        return DISABLED.matcher(Files.readString(SAMPLE)).replaceAll("$1");
    }

    /** Refuses unknown keys, as the server does. */
    private static SandboxProperties bind(String yaml) throws IOException {
        var sources = new YamlPropertySourceLoader().load("sample", new ByteArrayResource(yaml.getBytes(UTF_8)));
        return new Binder(ConfigurationPropertySources.from(sources))
                .bindOrCreate(
                        "code-sandbox",
                        Bindable.of(SandboxProperties.class),
                        new NoUnboundElementsBindHandler(BindHandler.DEFAULT));
    }

    private static List<String> keys(Class<?> settings) {
        return Arrays.stream(settings.getRecordComponents())
                .map(RecordComponent::getName)
                .map(name -> name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
                .toList();
    }

    /** The sample's TOML values are valid JSON too. */
    private static JsonNode tomlValue(String toml, String key) {
        Matcher line = Pattern.compile("(?m)^" + key + " = (.+)$").matcher(toml);
        assertThat(line.find()).as("a line for %s", key).isTrue();
        return JsonMapper.shared().readTree(line.group(1));
    }

    private static JsonNode jsonEntry(String file) throws IOException {
        return JsonMapper.shared()
                .readTree(Files.readString(CLIENTS.resolve(file)))
                .at("/mcpServers/code-sandbox");
    }

    private static List<String> settingsOf(JsonNode command, JsonNode args) {
        assertThat(command.asString()).endsWith(LAUNCHER);
        Arguments parsed =
                Arguments.parse(args.valueStream().map(JsonNode::asString).toList());
        assertThat(parsed.command()).isEmpty();
        return parsed.settings();
    }
}
