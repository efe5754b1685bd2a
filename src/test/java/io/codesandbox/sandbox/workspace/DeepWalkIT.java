package io.codesandbox.sandbox.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Walks of trees so deep that the supervisor cannot keep each level open. */
class DeepWalkIT {
    @ParameterizedTest
    @ValueSource(strings = {"runc", "runsc"})
    void aWalkGoesOnAfterTheTreeThatItIsInHasBeenRemoved(String runtime) throws IOException {
        try (BareSandbox box = new BareSandbox(runtime, 80)) {
            // The file is larger than the stream's buffers, so the supervisor is still reading it when the tree goes.
            box.js("""
                    const deep = 'a/'.repeat(50);
                    fs.mkdirSync(deep, {recursive: true});
                    fs.writeFileSync(deep + 'large', Buffer.alloc(64 << 20, 1));
                    fs.writeFileSync('b', 'after the tree');""");
            AtomicBoolean removed = new AtomicBoolean();
            AtomicBoolean wentOn = new AtomicBoolean();

            box.workspace().files().pack(part -> {
                if (!removed.getAndSet(true)) {
                    box.js("fs.rmSync('a', {recursive: true})");
                }
                wentOn.set(ISO_8859_1.decode(part).toString().contains("after the tree"));
            });

            assertThat(wentOn).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"runc", "runsc"})
    void eachBranchOfALockedTreeIsVisitedAndStaysLocked(String runtime) throws IOException {
        String count = """
                let locked = 0, files = 0;
                while (fs.existsSync('a')) {
                  if ((fs.statSync('a').mode & 0o777) === 0) locked++;
                  if (fs.existsSync('b/c/d/file')) files++;
                  fs.chmodSync('a', 0o700);
                  process.chdir('a');
                }
                console.log(locked, files);""";
        try (BareSandbox source = new BareSandbox(runtime, 8);
                BareSandbox target = new BareSandbox(runtime, 8)) {
            source.js("""
                    for (let i = 0; i < 600; i++) {
                      fs.mkdirSync('b/c/d', {recursive: true});
                      fs.writeFileSync('b/c/d/file', '');
                      fs.mkdirSync('a');
                      process.chdir('a');
                    }
                    for (let i = 0; i < 600; i++) {
                      process.chdir('..');
                      fs.chmodSync('a', 0);
                    }""");

            source.workspace().copyTo(target.workspace(), new CallContext());

            assertThat(source.js(count)).isEqualTo("600 600\n");
            assertThat(target.js(count)).isEqualTo("600 600\n");
        }
    }
}
