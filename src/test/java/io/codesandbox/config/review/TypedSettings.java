package io.codesandbox.config.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.config.SettingsConfiguration;
import io.codesandbox.config.UserFolders;
import io.codesandbox.packages.PackagesConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;

/** Loads files, variables and flags through Spring, as the server's start does. */
abstract class TypedSettings {
    @TempDir
    Path home;

    final Map<String, String> variables = new HashMap<>();
    final List<String> warnings = new ArrayList<>();

    void file(String name, byte[] content) throws IOException {
        Files.write(Files.createDirectories(home.resolve("code-sandbox-mcp")).resolve(name), content);
    }

    void file(String name, String text) throws IOException {
        file(name, text.replace("\\n", "\n").getBytes(UTF_8));
    }

    Map<String, SettingsInForce.Setting> start(String... flags) {
        variables.put("XDG_CONFIG_HOME", home.toString());
        SpringApplication application = new SpringApplication(SettingsConfiguration.class, PackagesConfiguration.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setLogStartupInfo(false);
        // Spring would set up logging anew for the other tests too.
        application.setListeners(application.getListeners().stream()
                .filter(listener -> !(listener instanceof LoggingApplicationListener))
                .toList());
        new SettingsReview(new UserFolders(variables, false), warnings::add).applyTo(application);
        try (ConfigurableApplicationContext context = application.run(flags)) {
            return SettingsInForce.of(context.getEnvironment(), context.getBean(SandboxProperties.class)).all().stream()
                    .collect(Collectors.toMap(
                            setting -> setting.name().replace("code-sandbox.", ""), setting -> setting));
        }
    }

    String memory(String... flags) {
        return start(flags).get("memory").value();
    }

    String refusal(String... flags) {
        return StartupFailures.explain(Assertions.assertThrows(RuntimeException.class, () -> start(flags)));
    }
}
