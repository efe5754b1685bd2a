package io.codesandbox.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.SettingException;
import io.codesandbox.config.SettingsFixture;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.SandboxProfile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    private static CommandLine parse(String line) {
        return CommandLine.parse(line.isEmpty() ? List.of() : List.of(line.split(" ", -1)));
    }

    @ParameterizedTest
    @CsvSource({
        "'',SERVE",
        "--debug,SERVE",
        "setup,SETUP",
        "doctor python --json,DOCTOR",
        "-h,HELP",
        "setup --help,HELP",
        "--version,VERSION"
    })
    void theActionFollowsTheArguments(String line, CommandLine.Action action) {
        assertThat(parse(line).action()).isEqualTo(action);
        assertThat(parse(line).settings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"'',false", "--debug,true", "setup --trace,true", "doctor --debug=true,true", "--debug=false,false"})
    void debugIsOffUnlessAskedFor(String line, boolean debug) {
        assertThat(parse(line).debug()).isEqualTo(debug);
    }

    @Test
    void settingsTakeTheirValueAfterASpaceOrAnEqualsSign() {
        assertThat(parse("--code-sandbox.max-sessions 2 --code-sandbox.audit-log=/a=b")
                        .settings())
                .containsExactly("--code-sandbox.max-sessions=2", "--code-sandbox.audit-log=/a=b");
    }

    @Test
    void passedVariablesAccumulate() {
        assertThat(parse("--pass-through-env A,B --pass-through-env=C").settings())
                .containsExactly("--code-sandbox.pass-through-env=A,B,C");
    }

    @Test
    void doctorChecksTheToolboxWhereItIsOnOfferOrNamed() {
        assertThat(checked("doctor")).containsExactly("javascript-offline", "python-offline");
        assertThat(checked("doctor toolbox")).containsExactly("toolbox-offline");
        assertThat(checked("doctor", "commands=true"))
                .containsExactly("javascript-offline", "python-offline", "toolbox-offline");
        assertThat(checked(
                        "doctor python", "commands=true", "profiles.own.image=own:1", "profiles.own.language=python"))
                .containsExactly("python-offline", "own");
    }

    private static Stream<String> checked(String line, String... settings) {
        return parse(line).profilesToCheck(new SandboxProfiles(SettingsFixture.of(settings), "", "")).stream()
                .map(SandboxProfile::name);
    }

    @Test
    void setupBuildsEveryImageUnlessSomeAreNamed() {
        assertThat(parse("setup").images()).isEqualTo(BuiltInImage.ALL);
        CommandLine command = parse("setup python python --rebuild --prefix a/../b");
        assertThat(command.images()).containsExactly(BuiltInImage.PYTHON);
        assertThat(command.rebuild()).isTrue();
        assertThat(command.prefix()).isEqualTo(Path.of("b").toAbsolutePath());
    }

    @ParameterizedTest
    @CsvSource({
        "--token=private, Unknown argument --token.",
        "setup ruby, Unknown argument ruby",
        "--rebuild, Unknown argument --rebuild",
        "doctor --rebuild, Unknown argument --rebuild",
        "setup --json, Unknown argument --json",
        "--pass-through-env, needs a value",
        "setup --prefix --rebuild, --prefix needs a value",
        "setup --prefix=, --prefix needs a folder"
    })
    void aMistakeIsNamedWithoutItsValue(String line, String words) {
        assertThatThrownBy(() -> parse(line))
                .isInstanceOf(SettingException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("private");
    }
}
