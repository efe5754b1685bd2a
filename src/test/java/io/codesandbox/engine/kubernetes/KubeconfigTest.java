package io.codesandbox.engine.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.config.SettingsFixture;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads files only; nothing here connects. */
class KubeconfigTest {
    private static final String TWO_CONTEXTS = """
            apiVersion: v1
            kind: Config
            current-context: one
            clusters:
              - {name: one, cluster: {server: "https://one.invalid"}}
              - {name: two, cluster: {server: "https://two.invalid"}}
            users: [{name: me, user: {token: private}}]
            contexts:
              - {name: one, context: {cluster: one, user: me, namespace: team}}
              - {name: two, context: {cluster: two, user: me}}
              - {name: broken, context: {cluster: none, user: me}}
            """;

    @TempDir
    Path folder;

    private Config load(String content, String setting) throws IOException {
        Path file = folder.resolve("config");
        if (!content.isEmpty()) {
            Files.writeString(file, content);
        }
        var settings = SettingsFixture.of("kubernetes.kubeconfig=" + file, "kubernetes." + setting);
        return new Kubeconfig(settings.kubernetes()).load();
    }

    @ParameterizedTest
    @CsvSource({"context=, one, team", "context=two, two, default", "namespace=own, one, own"})
    void theContextGivesTheClusterAndTheNamespaceUnlessOneIsSet(String setting, String host, String namespace)
            throws IOException {
        Config config = load(TWO_CONTEXTS, setting);

        assertThat(config.getMasterUrl()).isEqualTo("https://" + host + ".invalid/");
        assertThat(config.getNamespace()).isEqualTo(namespace);
    }

    @ParameterizedTest
    @ValueSource(strings = {"context=absent", "context=broken"})
    void noOtherClusterStandsInForOneThatIsNotThere(String setting) {
        assertThatThrownBy(() -> load(TWO_CONTEXTS, setting)).hasMessageContaining("no such context");
    }

    @Test
    void aRenewalTakesOnlyThatContextsTokenForThatAddress() throws IOException {
        Config first = load(TWO_CONTEXTS, "context=");
        RenewingToken token = (RenewingToken) first.getOauthTokenProvider();
        Path file = folder.resolve("config");

        Files.writeString(file, TWO_CONTEXTS.replace("private", "renewed"));
        token.renew();
        assertThat(token.getToken()).isEqualTo("renewed");

        String foreign =
                TWO_CONTEXTS.replace("private", "foreign").replace("current-context: one", "current-context: two");
        for (String changed : List.of(
                foreign.replace("{name: one, context", "{name: old, context"),
                foreign.replace("one.invalid", "new.invalid"))) {
            Files.writeString(file, changed);
            token.renew();
            assertThat(token.getToken()).isEqualTo("renewed");
        }
    }

    @Test
    void aMissingOrMalformedFileIsRefusedWithoutItsContent() {
        assertThatThrownBy(() -> load("", "context=")).hasMessageContaining("No kubeconfig");
        assertThatThrownBy(() -> load("token: [private", "context="))
                .hasMessageContaining("cannot be read")
                .rootCause()
                .hasMessageNotContaining("private");
    }
}
