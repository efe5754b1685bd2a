package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalTimeZoneTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        UTC           | Asia/Tokyo                 | Europe/Paris | UTC
        europe/berlin | nonsense                   | Europe/Paris | Europe/Berlin
        host          |                            | Europe/Paris | Europe/Paris
        host          |                            | Etc/UTC      | UTC
        host          |                            | GMT+05:30    | <+0530>-05:30
        Host          | Asia/Tokyo                 | Europe/Paris | Asia/Tokyo
        host          | :Asia/Tokyo                | Europe/Paris | Asia/Tokyo
        host          | ''                         | Europe/Paris | UTC
        host          | GMT+3                      | GMT+03:00    | GMT+3
        host          | CET-1CEST,M3.5.0,M10.5.0/3 | GMT+01:00    | CET-1CEST,M3.5.0,M10.5.0/3
        host          | :/no/such/file             | Europe/Paris | Europe/Paris
        """)
    void theSettingThenTheVariableThenTheSystemDecide(String setting, String variable, String system, String expected) {
        assertThat(LocalTimeZone.of(setting, variable, () -> ZoneId.of(system))).isEqualTo(expected);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aVariableMayNameALinkToAZonesFile(@TempDir Path folder) throws IOException {
        Path file = Files.createFile(
                Files.createDirectories(folder.resolve("zoneinfo/Asia")).resolve("Tokyo"));
        Path link = Files.createSymbolicLink(folder.resolve("localtime"), file);

        assertThat(LocalTimeZone.of("host", ":" + link, () -> ZoneId.of("UTC"))).isEqualTo("Asia/Tokyo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Asia/Tokio", "+09:00", "UTC+9", "SystemV/EST5", "../etc/passwd"})
    void aBadSettingIsRefused(String setting) {
        assertThatThrownBy(() -> SettingsFixture.of("time-zone=" + setting))
                .rootCause()
                .hasMessageContainingAll("CODE_SANDBOX_TIME_ZONE", "Europe/Berlin");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Asia/Tokio", "Asia", "../../../etc/passwd"})
    void aBadVariableIsRefused(String variable) {
        assertThatThrownBy(() -> LocalTimeZone.of("host", variable, ZoneId::systemDefault))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("the variable TZ");
    }
}
