package io.codesandbox.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.model.BuiltInImage;
import org.junit.jupiter.api.Test;

class KubernetesSettingsTest {
    @Test
    void anImageThatIsNotNamedKeepsItsOwnTag() {
        KubernetesSettings settings = SettingsFixture.of(
                        "kubernetes.images.python=mine/python:2", "kubernetes.images.javascript=mine/js:1")
                .kubernetes();
        assertThat(settings.reference(BuiltInImage.PYTHON)).isEqualTo("mine/python:2");
        assertThat(settings.reference(BuiltInImage.JAVASCRIPT)).isEqualTo("mine/js:1");
        assertThat(SettingsFixture.of().kubernetes().reference(BuiltInImage.PYTHON))
                .isEqualTo(BuiltInImage.PYTHON.reference());
    }

    @Test
    void anUnknownImageIsRefusedWithTheChoices() {
        assertThatThrownBy(() -> SettingsFixture.of("kubernetes.images.pyton=mine:1"))
                .rootCause()
                .hasMessageContaining("javascript, python");
    }
}
