package io.codesandbox.e2e;

import static io.codesandbox.testing.Box.hint;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Box;
import io.codesandbox.testing.Server;
import io.codesandbox.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Sandboxes follow the project's prepared image. Each test goes on from the project and the sandbox that the last one left. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PreparedSandboxesIT {
    @AutoClose
    private ShopProject shop;

    private Box box;

    @BeforeAll
    void startAServer() throws IOException {
        shop = new ShopProject();
        box = shop.startServer();
    }

    @Test
    @Order(1)
    void anOpenSandboxMovesOverWithItsFilesAndVariables() {
        assertThat(hint(box.sh("echo kept > note; python -c 'import shop'")))
                .contains("code-sandbox-mcp prepare")
                .doesNotContain("add shop");
        Box.stdout(
                box.python(
                        "import os, pandas\nos.environ['MINE'] = '1'\nnumbers = [1, 2]\nframe = pandas.DataFrame()\ndef f(): pass"));

        shop.makeImage();

        JsonNode moved = box.python("""
            import importlib.util, sys, shop, built, beta
            print(sys.version[:4], shop.__file__, importlib.util.find_spec('pandas'), numbers, os.environ['MINE'], open('note').read())
            """);
        assertThat(Box.stdout(moved)).isEqualTo("3.12 /workspace/src/shop.py None [1, 2] 1 kept\n\n");
        assertThat(hint(moved)).contains("moved", "pandas, frame, f");
        assertThat(
                        Box.stdout(
                                box.sh(
                                        "cd web; touch node_modules/.cache/a node_modules/b && npx gamma; node --input-type=module -e \"import {file} from 'ui'; console.log(file)\"; which tsc || true")))
                .isEqualTo("3.0.0\n/workspace/web/ui/index.js\n");
        assertThat(box.call("export_changes").required("changes").findValuesAsString("path"))
                .containsExactly("note");
        Box.stdout(box.sh("echo Minutes | pandoc -o m.docx && recalculate --help"));
        assertThat(box.call("read_file", "path", "m.docx", "pages", "1").toString())
                .contains("Minutes");
        Box.stdout(box.sh("rm m.docx"));

        Box.stdout(box.python("def g(): return numbers"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            assertThat(Box.stdout(fork.python("print(g(), shop.__file__)")))
                    .isEqualTo("[1, 2] /workspace/src/shop.py\n");
        }
    }

    @Test
    @Order(2)
    void aServerInASubfolderOrAWorktreeFindsTheImage() {
        Shell.in(shop.folder, "git worktree add -q ../other");
        try (Server inSubfolder = shop.serverIn(shop.home.resolve("other/src"))) {
            JsonNode run =
                    new Box(inSubfolder, "project", "").sh("cd /; python -c 'import shop; print(shop.__file__)'");
            assertThat(Box.stdout(run)).isEqualTo("/workspace/shop.py\n");
        }
    }

    @Test
    @Order(3)
    void afterRemovalTheSandboxGoesBackToTheToolboxOnceItsJobHasEnded() {
        String job = box.job("sleep 600");
        shop.prepare("--remove").succeeded();
        assertThat(hint(box.check(job, "stop", true))).contains("once its background jobs are ended");
        assertThat(Box.stdout(box.sh("python -c 'import pandas'; cat note"))).isEqualTo("kept\n");
    }

    @Test
    @Order(4)
    void buildProductsFollowTheirSourceUnlessTheSandboxHasRebuiltThem() throws IOException {
        Shell.in(shop.folder, "rm pyproject.toml setup.py requirements-dev.txt");
        shop.write(".gitignore", "dist\n");
        // With this setting npm copies a folder, as Yarn and pnpm do.
        shop.write("web/.npmrc", Files.readString(shop.folder.resolve("web/.npmrc")) + "\ninstall-links=true");
        shop.write("web/package.json", "{\"workspaces\": [\"ui\"], \"dependencies\": {\"lib\": \"file:lib\"}}");
        shop.write(
                "web/lib/package.json",
                "{\"name\": \"lib\", \"version\": \"1.0.0\", \"dependencies\": {\"gamma\": \"3\"}}");
        shop.write("web/lib/index.js", "exports.says = __filename + ' ' + require('gamma').version");
        shop.write("web/ui/package.json", """
            {"name": "ui", "version": "1.0.0", "main": "dist/index.js", "scripts": {"prepare":
             "mkdir -p dist; for f in index.js own.so $(cat extra); do cp index.js dist/$f; done"}}""");
        shop.write("web/ui/extra", "gone.js");
        shop.write("web/ui/index.js", "exports.says = 'first'");
        shop.prepare().succeeded();
        String show = "cd web; node -p \"require('ui').says\"; cat ui/dist/own.so; ls ui/dist";
        Box.stdout(box.sh("echo rebuilt > web/ui/dist/own.so"));
        try (Box fork = box.sibling(box.call("fork_sandbox"))) {
            JsonNode forked = fork.sh(show);
            assertThat(Box.stdout(forked)).isEqualTo("first\nrebuilt\ngone.js\nindex.js\nown.so\n");
            assertThat(hint(forked)).isEmpty();

            shop.write("web/ui/extra", "");
            shop.write("web/ui/index.js", "exports.says = 'second'");
            assertThat(hint(box.sh("true"))).contains("web/ui/index.js", "code-sandbox-mcp prepare");
            shop.prepare().succeeded();
            for (Box open : List.of(box, fork)) {
                JsonNode moved = open.sh(show);
                assertThat(Box.stdout(moved)).isEqualTo("second\nrebuilt\nindex.js\nown.so\n");
                assertThat(hint(moved)).contains("were kept", ": web/ui/dist/own.so. ");
            }
        }
    }

    @Test
    @Order(5)
    void workspacePackagesAndFolderDependenciesLeadToTheSourceAlsoFromASubfolder() {
        String show = "node -p \"require('ui').says + ' ' + require('lib').says\"";
        assertThat(Box.stdout(box.sh("cd web; " + show))).isEqualTo("second /workspace/web/lib/index.js 3.0.0\n");
        try (Server inSubfolder = shop.serverIn(shop.folder.resolve("web"))) {
            assertThat(Box.stdout(new Box(inSubfolder, "project", "").sh(show)))
                    .isEqualTo("second /workspace/lib/index.js 3.0.0\n");
        }
    }
}
