package io.codesandbox.engine.docker.images;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class ListedImageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {"RepoTags": ["<none>:<none>"], "RepoDigests": ["<none>@<none>"]} | true
        {"RepoTags": null, "RepoDigests": []}                             | true
        {"RepoTags": null, "RepoDigests": ["team/toolbox@sha256:0a"]}     | false
        {"RepoTags": ["team/toolbox:1"]}                                  | false
        """)
    void aTagOrADigestIsAName(String listed, boolean nameless) {
        assertThat(ListedImage.of(JsonMapper.shared().readTree(listed)).isNameless())
                .isEqualTo(nameless);
    }
}
