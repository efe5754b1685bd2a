package io.codesandbox.config.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spring profiles as people choose them, and what they then preset. */
class SpringProfileChoiceTest extends TypedSettings {
    @Test
    void ourProfilesWorkInAnyCaseFromEverySource() throws IOException {
        assertThat(memory("--spring.profiles.active=Strict")).isEqualTo("256MiB");
        assertThat(memory("--spring.profiles.active=AGENT,strict"))
                .isEqualTo(memory("--spring.profiles.active=agent,strict"));
        file("application.yaml", "spring.profiles.active: [WorkBench]");
        assertThat(memory()).isEqualTo("2048MiB");
        variables.put("SPRING_PROFILES_ACTIVE", "STRICT");
        assertThat(memory()).isEqualTo("256MiB");
        assertThat(warnings).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SPRING_PROFILE_ACTIVE  | strict     | Did you mean SPRING_PROFILES_ACTIVE?
        SPRING_PROFILES_ACTIVE | "strict"   | no quotes
        SPRING_PROFILES_ACTIVE | strict;dev | commas
        """)
    void aSlipInTheVariableThatChoosesOurProfileIsRefused(String name, String value, String words) {
        variables.put(name, value);

        assertThat(refusal()).contains(words);
    }

    @Test
    void settingsThatDoNotReachTheActiveProfileGetAWarning() throws IOException {
        file("application-stirct.yaml", "code-sandbox.cpus: 0.5");
        file(
                "application.yaml",
                "spring: {memory: 1g, profiles.active: agent}\\n---\\nspring.config.activate.on-profile: Strict");
        variables.put("SPRING_PROFILES_ACTIVE", "strict,dev");

        start("--spring.main.web-application-type=none", "--spring.cpus=1");

        assertThat(warnings)
                .satisfiesExactlyInAnyOrder(
                        warning -> assertThat(warning).contains("profile stirct do not apply"),
                        warning -> assertThat(warning).contains("profile Strict do not apply"),
                        warning -> assertThat(warning).contains("spring.memory is not a setting"),
                        warning -> assertThat(warning).contains("--spring.cpus is not a setting"),
                        warning -> assertThat(warning).contains("replaces the profiles"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent,strict", "strict,agent"})
    void strictsLimitsWinOverAgents(String profiles) {
        Map<String, SettingsInForce.Setting> settings = start("--spring.profiles.active=" + profiles);

        assertThat(Stream.of("memory", "default-timeout", "commands")
                        .map(name -> settings.get(name).value()))
                .containsExactly("256MiB", "30s", "true");
    }

    @Test
    void aLowerMaxTimeoutLowersAProfilesDefaultTimeoutButNotTheUsersOwn() {
        String agent = "--spring.profiles.active=agent";
        variables.put("CODE_SANDBOX_MAX_TIMEOUT", "20");

        assertThat(start(agent).get("default-timeout").value()).isEqualTo("20s");
        assertThat(refusal(agent, "--code-sandbox.default-timeout=50")).contains("default-timeout");
        assertThat(refusal(agent, "--code-sandbox.max-timeout=soon")).contains("max-timeout");
    }

    @Test
    void theUsersOwnProfilesKeepWorkingEvenWhenNamedLikeOurs() throws IOException {
        file("application-stricts.yaml", "code-sandbox.memory: 300MB");
        file("application.yaml", """
            spring.profiles.group.team: strict
            ---
            spring.config.activate.on-profile: Agent
            code-sandbox.memory: 400MB
            ---
            spring.config.activate.on-profile: "!small"
            code-sandbox.pids: 999
            """);
        Map.of("stricts", "300MiB", "Agent", "400MiB", "team", "256MiB").forEach((profile, memory) -> {
            variables.put("SPRING_PROFILES_ACTIVE", profile);
            assertThat(memory()).as(profile).isEqualTo(memory);
        });
        variables.put("SPRING_PROFILES_ACTIVE", "small");
        assertThat(start().get("pids").value()).isEqualTo("128");
        assertThat(warnings)
                .singleElement()
                .asString()
                .as("while team made strict active")
                .contains("stricts do not apply");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SPRING_CONFIG_NAME      | shop
        SPRING_CONFIG_LOCATION  | /nowhere/shop.yaml
        SPRING_CONFIG_IMPORT    | configserver:
        SPRING_PROFILES_ACTIVE  | prod,dev2
        SPRING_PROFILES_ACTIVE  | ''
        SPRING_PROFILES_ACTIVE  | @profile@
        SPRING_PROFILES_ACTIVE  | default
        SPRING_PROFILE_ACTIVE   | prod
        SPRING_PROFILES_INCLUDE | workbench
        SPRING_APPLICATION_JSON | {"spring.profiles.active": "prod"}
        SPRING_MAIN_WEB_APPLICATION_TYPE | servlet
        """)
    void anotherProgramsVariableChangesNothing(String name, String value) throws IOException {
        file("application.yaml", "spring.profiles.active: strict");
        Map<String, SettingsInForce.Setting> without = start();
        variables.put(name, value);
        assertThat(start()).isEqualTo(without);
        assertThat(without.get("memory").value()).isEqualTo("256MiB");
    }

    @Test
    void ourProfileCountsBesideAnotherProgramsAndPlaceholdersSeeEveryVariable() throws IOException {
        variables.putAll(Map.of("SPRING_PROFILES_ACTIVE", "prod, strict", "SERVER_NAME", "mine"));
        file("application.yaml", "code-sandbox.labels: host=${SERVER_NAME}");
        assertThat(memory()).isEqualTo("256MiB");
        assertThat(start().get("labels").value()).isEqualTo("host=mine");
    }
}
