package io.codesandbox.config;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Language;
import io.codesandbox.model.Resources;
import io.codesandbox.model.SandboxProfile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxProfilesTest {

    @Test
    void theDefaultIsJavaScriptWithTheDocumentedLimits() {
        SandboxProfile profile = new SandboxProfiles(SettingsFixture.of(), "", "").named(null);
        assertThat(profile.name()).isEqualTo("javascript-offline");
        assertThat(profile.image()).isInstanceOf(BuiltInImage.class);
        assertThat(profile.resources()).isEqualTo(new Resources(512L << 20, 1, 128, 64L << 20, 64L << 20, false));
    }

    @Test
    void anOperatorsProfileInheritsWhatItLeavesOutAndIsNeverFoundByItsImage() {
        SandboxProfiles profiles = new SandboxProfiles(
                SettingsFixture.of(
                        "pids=64",
                        "profiles.data.language=python",
                        "profiles.data.image=mine:1",
                        "profiles.data.memory=1GB"),
                "",
                "");
        assertThat(profiles.named("data").image().reference()).isEqualTo("mine:1");
        assertThat(profiles.named("data").resources())
                .isEqualTo(new Resources(1L << 30, 1, 64, 64L << 20, 64L << 20, false));
        assertThat(assertRefused(ErrorCode.INVALID_REQUEST, () -> profiles.named("mine:1")))
                .hasMessageContaining("javascript-offline, python-offline, data");
    }

    @Test
    void containerImageReplacesOnlyThatLanguagesOneShotImage() {
        SandboxProfiles profiles = new SandboxProfiles(SettingsFixture.of(), "mine:1", "python");
        assertThat(profiles.forOneShot(Language.PYTHON).image().reference()).isEqualTo("mine:1");
        assertThat(profiles.forOneShot(Language.JAVASCRIPT).image()).isInstanceOf(BuiltInImage.class);
        assertThat(profiles.forSessions()).extracting(SandboxProfile::image).allMatch(BuiltInImage.class::isInstance);
    }

    @ParameterizedTest
    @CsvSource({
        "mine:1,'',CONTAINER_LANGUAGE",
        "mine:1,ruby,CONTAINER_LANGUAGE",
        "'',python,CONTAINER_LANGUAGE",
        "a/../b,python,CONTAINER_IMAGE",
        "a?b,python,CONTAINER_IMAGE"
    })
    void containerImageNeedsAValidNameAndLanguage(String image, String language, String named) {
        assertThatThrownBy(() -> new SandboxProfiles(SettingsFixture.of(), image, language))
                .isInstanceOf(SettingException.class)
                .hasMessageStartingWith(named);
    }
}
