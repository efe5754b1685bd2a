package io.codesandbox.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The images that tests build on Docker. Each BASE defaults to a pinned image, and is its stand-in if there is one. */
public enum TestImage {
    LINT("lint", "src/test/rigs/lint/Dockerfile", "node:22"),
    FUZZ("fuzz", "src/test/rigs/fuzz/Dockerfile", "debian:trixie"),
    ARM64("arm64", "src/test/rigs/arm64/Dockerfile", "debian:trixie"),
    PYTHON_RECIPE("python", "config/images/Dockerfile.python-extra", "debian:trixie"),
    NODE_RECIPE("node", "config/images/Dockerfile.nodejs-extra", "node:22");

    public final String tag;
    private final String dockerfile;
    private final String standIn;

    TestImage(String name, String dockerfile, String standIn) {
        this.tag = "code-sandbox-mcp-test-" + name + ":1";
        this.dockerfile = dockerfile;
        this.standIn = "localhost/code-sandbox-mcp-stand-in-" + standIn;
    }

    /** Returns the tag. */
    public String build() {
        TestEngine.DOCKER.require();
        tryToBuild().succeeded();
        return tag;
    }

    /** Fills the engine's build cache. A failure is left for the test that needs the image. */
    static void buildAhead() {
        List.of(values()).forEach(TestImage::tryToBuild);
    }

    private Command tryToBuild() {
        List<String> command =
                new ArrayList<>(List.of("docker", "build", "--network", "host", "-t", tag, "-f", dockerfile));
        if (Command.run("docker", "image", "inspect", standIn).exitCode() == 0) {
            command.addAll(List.of("--build-arg", "BASE=" + standIn));
        }
        command.add(Path.of(dockerfile).getParent().toString());
        return Command.run(command.toArray(String[]::new));
    }
}
