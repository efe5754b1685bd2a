package io.codesandbox.config.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as people type them. */
class SettingsReviewTest extends TypedSettings {
    @ParameterizedTest
    @CsvSource({
        "256MB,256MiB",
        "512m,512MiB",
        "2g,2048MiB",
        "2Gi,2048MiB",
        "1gb,1024MiB",
        "1.5GB,1536MiB",
        "768 MiB,768MiB",
        "268435456,256MiB",
        "262144K,256MiB",
        "1.1g,1153408KiB"
    })
    void sizesAreTakenAsDockerAndKubernetesWriteThem(String typed, String meant) {
        assertThat(memory("--code-sandbox.memory=" + typed)).isEqualTo(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,5GB", "1.5", "2 gigs", "GB", "9999999999999T"})
    void anythingElseIsNoSize(String typed) {
        assertThat(refusal("--code-sandbox.memory=" + typed)).contains("code-sandbox.memory", "must be a size");
    }

    @ParameterizedTest
    @CsvSource({
        "--spring.profiles.active=stirct, Did you mean strict?",
        "--spring.profiles.active=agents, Did you mean agent?",
        "--spring.profiles.include=work-bench, Did you mean workbench?",
        "--spring.profile.active=strict, Did you mean --spring.profiles.active?",
        "--spring.active.profiles=strict, Did you mean --spring.profiles.active?",
        "--spring.code-sandbox.memory=1g, Did you mean --code-sandbox.memory?",
        "--code-sandbox.sessions-max=2, did you mean code-sandbox.max-sessions?",
        "--code-sandbox.memroy=1g, did you mean code-sandbox.memory?",
        "--code-sandbox.profiles.big.memroy=1g, did you mean code-sandbox.profiles.big.memory?"
    })
    void aNearMissInAFlagIsRefusedWithTheRightSpelling(String flag, String words) {
        assertThat(refusal(flag)).contains(words);
    }

    @ParameterizedTest
    @CsvSource({
        "CODE_SANDBOX_MEMROY, CODE_SANDBOX_MEMORY",
        "CODE_SANBOX_MEMORY, CODE_SANDBOX_MEMORY",
        "CODE_SANDBOX_MCP_MEMORY, CODE_SANDBOX_MEMORY",
        "CODE_SANDBOX_MAXSESSIONS, CODE_SANDBOX_MAX_SESSIONS",
        "CODE_SANDBOX_PROFILES_PYTHON_OFFLINE_MEMROY, CODE_SANDBOX_PROFILES_PYTHON_OFFLINE_MEMORY",
        "CODE_SANDBOX_KUBERNETES_PYTHON_IMAGE, CODE_SANDBOX_KUBERNETES_IMAGES_PYTHON",
        "CODE_SANDBOX_PROFILE, SPRING_PROFILES_ACTIVE"
    })
    void aNearMissInAVariableIsRefusedWithTheRightSpelling(String typed, String meant) {
        variables.put(typed, "2");
        assertThat(refusal()).contains(typed, "Did you mean " + meant + "?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        yaml       | code-sandbox:\\n  memory:256MB                | write "memory: VALUE"
        yaml       | code-sandbox:\\n  cpus: 1\\n  memory:256MB\\n  | a space after each colon
        yaml       | code-sandbox.memory=256MB                     | write "code-sandbox.memory: VALUE"
        yaml       | code-sandbox:\\nmemory: 256MB                 | Did you mean code-sandbox.memory?
        yaml       | profiles:\\n  big:\\n    memory: 1GB            | Did you mean code-sandbox.profiles.big.memory?
        yaml       | code-sandbox-mcp:\\n  memory: 256MB           | Did you mean code-sandbox.memory?
        yaml       | spring:\\n  code-sandbox:\\n    memory: 256MB   | do not indent code-sandbox
        yaml       | sandbox:\\n  memory: 256MB                    | Names begin with code-sandbox
        yaml       | spring:\\n  profile:\\n    active: strict       | Did you mean spring.profiles.active?
        yaml       | spring.profiles.active: stict                 | Did you mean strict?
        properties | CODE_SANDBOX_MEMORY=256MB                     | Did you mean code-sandbox.memory?
        """)
    void aSlipInAFileIsRefusedWithTheRemedy(String kind, String text, String words) throws IOException {
        file("application." + kind, text);
        assertThat(refusal()).contains(words);
    }

    @Test
    void anyOtherUnknownNameGetsAWarning() throws IOException {
        variables.putAll(
                Map.of("CODE_SANDBOX_COLOUR", "red", "CODEX_SANDBOX", "seatbelt", "SANDBOX_RUNTIME", "theirs"));
        file("application.yaml", "colour: red\\nbig: 1GB\\ncode-sandbox.memory: ${big}");
        file("settings.yaml", "");
        assertThat(memory("--spring.profiles.active=staging")).isEqualTo("1024MiB");
        assertThat(warnings)
                .satisfiesExactlyInAnyOrder(
                        warning -> assertThat(warning).contains("CODE_SANDBOX_COLOUR"),
                                warning -> assertThat(warning).contains("colour is not a setting"),
                        warning -> assertThat(warning).contains("settings.yaml is not read"),
                                warning -> assertThat(warning).contains("staging sets nothing"));
    }

    @Test
    void everySpellingThatSpringBindsIsTakenInSilence() throws IOException {
        variables.putAll(Map.of(
                "CODESANDBOX_MAXSESSIONS",
                "7",
                "CODE_SANDBOX_LABELS_0",
                "a=b",
                "CODE_SANDBOX_KUBERNETES_PULL_SECRET",
                "key",
                "CODE_SANDBOX_JAVA_OPTIONS",
                "-Xss1m",
                "CODESANDBOX_PROFILES_BIG_LANGUAGE",
                "python"));
        file("application.yml", "codeSandbox:\\n  idle_timeout: 77");
        Map<String, SettingsInForce.Setting> settings = start();
        assertThat(Stream.of(
                                "max-sessions",
                                "labels",
                                "kubernetes.pull-secret",
                                "idle-timeout",
                                "profiles.big.language")
                        .map(name -> settings.get(name).value()))
                .containsExactly("7", "a=b", "key", "77s", "python");
        assertThat(warnings).isEmpty();
    }

    @Test
    void aVariableCanNameASandboxProfile() throws IOException {
        file("application.yaml", "code-sandbox.profiles.big: {language: python, memory: 4GB}");
        variables.putAll(Map.of(
                "CODE_SANDBOX_PROFILES_BIG_MEMORY",
                "1g",
                "CODE_SANDBOX_PROFILES_PYTHON_OFFLINE_TMP_SIZE",
                "8m",
                "CODE_SANDBOX_KUBERNETES_IMAGES_TOOLBOX",
                "team/toolbox:1"));

        Map<String, SettingsInForce.Setting> settings = start();

        assertThat(Stream.of("profiles.big.memory", "profiles.python-offline.tmp-size", "kubernetes.images.toolbox")
                        .map(settings::get)
                        .map(setting -> setting.value() + " from " + setting.source()))
                .containsExactly("1024MiB from variable", "8MiB from variable", "team/toolbox:1 from variable");
        assertThat(warnings).isEmpty();
    }

    @Test
    void anEmptyValueLeavesTheProfilesInForceUnlessItIsTextOrAList() throws IOException {
        file("application.yaml", "code-sandbox:\\n  memory:\\n  profiles:\\n  kubernetes:\\n  export-dir:");
        variables.put("CODE_SANDBOX_PIDS", "");
        Map<String, SettingsInForce.Setting> settings =
                start("--spring.profiles.active=agent", "--code-sandbox.max-lifetime=");
        assertThat(Stream.of("memory", "pids", "max-lifetime", "export-dir")
                        .map(name -> settings.get(name).value()))
                .containsExactly("4096MiB", "512", "14400s", "");
        assertThat(warnings).hasSize(3).allMatch(warning -> warning.contains("has an empty value"));
    }

    @ParameterizedTest
    @CsvSource({"UTF-8,''", "UTF-8,\uFEFF", "UTF-16LE,\uFEFF"})
    void aPropertiesFileKeepsItsLetters(String charset, String mark) throws IOException {
        file(
                "application.properties",
                (mark + "code-sandbox.profiles.own.description=Données\r\ncode-sandbox.profiles.own.language=python")
                        .getBytes(charset));
        assertThat(start().get("profiles.own.description").value()).isEqualTo("Données");
    }

    @ParameterizedTest
    @ValueSource(strings = {"application.properties", "application.yaml"})
    void aFileInAnotherEncodingIsRefusedByName(String name) throws IOException {
        file(name, "code-sandbox.profiles.python-offline.description: Données".getBytes("windows-1252"));
        assertThat(refusal()).endsWith(name + " is not in UTF-8. Save it in that encoding.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        application.yaml       | code-sandbox:\\n  memroy: 1g  | code-sandbox.memroy in FILE (did you mean code-sandbox.memory?)
        application.properties | code-sandbox.cpus=\\ncode-sandbox.pid=64 | code-sandbox.pid in FILE (did you mean code-sandbox.pids?)
        application-agent.yml  | code-sandbox.pids: many      | (CODE_SANDBOX_PIDS) in FILE must be a whole number
        application.properties | code-sandbox.audit-log=C:\\users | FILE cannot be read: Malformed
        application-agent.yml  | code-sandbox: [              | FILE is not valid YAML at line 1
        """)
    void aMessageNamesTheFile(String name, String text, String words) throws IOException {
        file(name, text);
        assertThat(refusal("--spring.profiles.active=agent"))
                .contains(words.replace(
                        "FILE", home.resolve("code-sandbox-mcp").resolve(name).toString()));
    }

    @Test
    void spacesAtTheEndOfAPropertiesLineAreNoPartOfItsValue() throws IOException {
        file("application.properties", "code-sandbox.idle-timeout=77 \ncode-sandbox.kubernetes.context=team\t\n");
        assertThat(Stream.of("idle-timeout", "kubernetes.context")
                        .map(start()::get)
                        .map(SettingsInForce.Setting::value))
                .containsExactly("77s", "team");
    }

    @Test
    void eachSettingKnowsItsSource() throws IOException {
        file("application.yaml", "code-sandbox: {cpus: 3, labels: [a=b]}");
        variables.putAll(
                Map.of("CODE_SANDBOX_PIDS", "99", "CONTAINER_IMAGE", "mine:1", "CONTAINER_LANGUAGE", "python"));
        Map<String, SettingsInForce.Setting> settings = start("--spring.profiles.active=Strict");
        String file = home.resolve("code-sandbox-mcp/application.yaml").toString();
        assertThat(Stream.of(
                                "spring.profiles.active",
                                "pids",
                                "cpus",
                                "labels",
                                "memory",
                                "tmp-size",
                                "CONTAINER_IMAGE")
                        .map(name -> settings.get(name).source()))
                .containsExactly("flag", "variable", file, file, "profile strict", "default", "variable");
    }
}
