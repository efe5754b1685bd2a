package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.support.Sizes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PassedVariablesTest {

    @Test
    void onlyNamedVariablesThatAreSetArePassed() {
        assertThat(new PassedVariables(List.of("A", "EMPTY", "UNSET"), Map.of("A", "1", "EMPTY", "", "B", "2"))
                        .values())
                .isEqualTo(Map.of("A", "1", "EMPTY", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"TOKEN=private", "1private", "private*", ""})
    void whatIsNotANameIsRefusedWithoutBeingQuoted(String name) {
        assertThatThrownBy(() -> new PassedVariables(List.of(name), Map.of()))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("--pass-through-env")
                .hasMessageNotContaining("private");
    }

    @Test
    void theTotalSizeIsBounded() {
        String half = "x".repeat(50 * Sizes.KIB);
        assertThatThrownBy(() -> new PassedVariables(List.of("A", "B"), Map.of("A", half, "B", half)))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining("96 KiB");
    }
}
