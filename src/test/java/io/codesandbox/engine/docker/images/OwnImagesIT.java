package io.codesandbox.engine.docker.images;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.config.SandboxProperties;
import io.codesandbox.engine.docker.discovery.Endpoint;
import io.codesandbox.engine.docker.discovery.EngineFinder;
import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.Labels;
import io.codesandbox.testing.PrivateEngine;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What setup, prune and uninstall remove from a real engine, and what they leave. */
@ParameterizedClass
@EnumSource(TestEngine.class)
class OwnImagesIT {
    private static final String CURRENT = BuiltInImage.JAVASCRIPT.reference();
    private static final String FILE = "COPY toolbox/npmrc ";

    @Parameter
    TestEngine kind;

    private PrivateEngine engine;
    private EngineFinder finder;

    @BeforeEach
    void startEngine() throws IOException {
        engine = new PrivateEngine(kind);
        finder = new EngineFinder(
                () -> List.of(Endpoint.socket("own", engine.socket)), SandboxProperties.Engine.AUTO, "");
    }

    @AfterEach
    void stopEngine() throws IOException {
        if (engine != null) {
            engine.close();
        }
    }

    private <T> T call(EngineFinder.Work<T> work) {
        return finder.call(BuildRequest.LIMIT, ErrorCode.CONTAINER_UNAVAILABLE, "failed", work);
    }

    /** Returns the image's ID. */
    private String build(String tag, String recipe, Map<String, String> labels, BuildLeftovers leftovers) {
        return call(connected -> {
            leftovers.noteReplaced(connected, tag);
            return BuildRequest.run(
                            connected,
                            BuildContext.of(recipe + "\n"),
                            tag,
                            Map.of(),
                            labels,
                            true,
                            leftovers::noteOutput)
                    .id();
        });
    }

    private String build(String tag, String base, String file, Map<String, String> labels) {
        return build(tag, "FROM " + base + "\n" + FILE + file, labels, new BuildLeftovers());
    }

    private String buildInStages(String tag, String file, BuildLeftovers leftovers) {
        // A layer comes before the label, as a real base's would: Podman finds no child of an image without layers.
        String recipe = "FROM scratch AS stage\n%s/base\nLABEL %s=true\n%s%s\nFROM scratch\nCOPY --from=stage / /"
                .formatted(FILE, Labels.BUILD_STAGE, FILE, file);
        return build(tag, recipe, LocalImage.builtInLabels(BuiltInImage.JAVASCRIPT), leftovers);
    }

    private Set<String> ids() {
        return call(connected ->
                ListedImage.all(connected).stream().map(ListedImage::id).collect(Collectors.toSet()));
    }

    @Test
    void aBuildClearsItsOwnStageAndWhatItReplacedButNotAnotherBuildsStage() {
        String replaced = buildInStages(CURRENT, "/earlier", new BuildLeftovers());
        Set<String> kept = new HashSet<>(ids());
        assertThat(kept).as("the image and its stage").hasSize(2);
        BuildLeftovers leftovers = new BuildLeftovers();
        kept.add(buildInStages(CURRENT, "/later", leftovers));
        kept.remove(replaced);

        call(leftovers::clear);

        assertThat(ids()).isEqualTo(kept);
    }

    @Test
    void pruneAndUninstallRemoveOursAndNothingElse() {
        Map<String, String> old = LocalImage.labels("python-offline", "older sources");
        buildInStages(CURRENT, "/replaced", new BuildLeftovers());
        String current = buildInStages(CURRENT, "/current", new BuildLeftovers());
        String later = build("code-sandbox-mcp-python:99.0.0", "scratch", "/later", old);
        build("code-sandbox-mcp-python:1.0.0", "scratch", "/outdated", old);
        build(BuiltInImage.PYTHON.reference(), "scratch", "/other-sources", old);
        build("code-sandbox-mcp-derived:" + "a".repeat(24), "scratch", "/derived", old);
        String inUse = build("code-sandbox-mcp-javascript:1.0.0", "scratch", "/in-use", old);
        String container =
                engine.cli("create", "--network=none", inUse, "/in-use").strip();
        String retagged = build("code-sandbox-mcp-toolbox:1.0.0", "scratch", "/retagged", old);
        engine.cli("tag", retagged, "registry.example/toolbox:1");
        List<String> theUsers = List.of(
                retagged,
                build("shop:1", "scratch", "/nameless", Map.of()),
                build("shop:1", "scratch", "/shop", Map.of()),
                build("code-sandbox-mcp-python:2.0.0", "scratch", "/our-name-only", Map.of()),
                build("code-sandbox-mcp-javascript:mine", current, "/nameless-on-ours", Map.of()),
                build("code-sandbox-mcp-javascript:mine", current, "/on-ours", Map.of()));

        JsonNode status =
                JsonMapper.shared().readTree(engine.server("status", "--json").succeeded());
        assertThat(status.get("images").findValuesAsString("standing"))
                .containsExactly(
                        "current",
                        "other",
                        "outdated",
                        "outdated",
                        "outdated",
                        "outdated",
                        "derived",
                        "leftover",
                        "leftover",
                        "leftover",
                        "missing");

        assertThat(engine.server("prune").succeeded()).containsPattern("Kept \\S*code-sandbox-mcp-javascript:1.0.0");
        assertThat(ids())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(theUsers.stream(), Stream.of(current, later, inUse))
                        .toList());

        engine.cli("rm", container);
        assertThat(engine.server("uninstall", "--yes", "--prefix=" + emptyInstallation())
                        .succeeded())
                .contains(CURRENT, "99.0.0");
        assertThat(ids()).containsAll(theUsers).doesNotContain(later, inUse);
        assertThat(engine.cli("images")).doesNotContain(" " + Labels.CURRENT_RUNTIME_VERSION + " ");
    }

    private static Path emptyInstallation() {
        Path prefix = TestEngine.scratch();
        assertThat(prefix.resolve("share/code-sandbox-mcp/0123456789abcdef")
                        .toFile()
                        .mkdirs())
                .isTrue();
        return prefix;
    }
}
