package io.codesandbox.sandbox.workspace;

import static io.codesandbox.model.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.WorkspacePath;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies between real supervisors, with no server in between. */
class WorkspaceCopyIT {
    private static final String FURNISH = """
        fs.mkdirSync('empty'); fs.mkdirSync('locked/inner', {recursive: true});
        fs.writeFileSync('locked/inner/f', 'secret', {mode: 0o400}); fs.writeFileSync('go', '#!', {mode: 0o4751});
        fs.writeFileSync(Buffer.from([65, 255]), crypto.randomBytes(3e6)); fs.linkSync('go', 'twin');
        fs.symlinkSync('/etc/passwd', 'out'); fs.lutimesSync('out', 5, 6); fs.utimesSync('go', 1, 1234.5);
        const holey = fs.openSync('holey', 'w'); fs.writeSync(holey, 'x', 9e6); fs.ftruncateSync(holey, 12e6);
        for (let i = 0; i < 2000; i++) fs.writeFileSync('locked/' + i, String(i));
        fs.chmodSync('locked', 0o500);
        for (let i = 0; i < 100; i++) { fs.mkdirSync('z'); fs.writeFileSync('zz', ''); process.chdir('z') }
        """;
    private static final String DESCRIBE = """
        const sum = crypto.createHash('sha256');
        let count = 0;
        (function visit(folder) {
          for (const name of fs.readdirSync(folder, 'buffer').sort(Buffer.compare)) {
            const path = Buffer.concat([folder, Buffer.from('/'), name]), status = fs.lstatSync(path, {bigint: true});
            sum.update(path).update(status.mode + ' ' + status.mtimeNs);
            count++;
            if (status.isDirectory()) visit(path);
            else sum.update(status.isFile() ? fs.readFileSync(path) : fs.readlinkSync(path));
          }
        })(Buffer.from('.'));
        console.log(count, sum.digest('hex'));
        """;

    @ParameterizedTest
    @ValueSource(strings = {"runc", "runsc"})
    void aCopyIsExactAndOneThatFailsLeavesTheSourceAsItWas(String runtime) throws IOException {
        try (BareSandbox source = new BareSandbox(runtime, 32);
                BareSandbox target = new BareSandbox(runtime, 32);
                BareSandbox small = new BareSandbox(runtime, 1);
                BareSandbox dropped = new BareSandbox(runtime, 32)) {
            source.js(FURNISH);
            String before = source.js(DESCRIBE);
            assertThat(before).startsWith("2209 ");

            CallContext cancelled = new CallContext();
            cancelled.cancel();
            assertRefused(ErrorCode.CANCELLED, () -> source.workspace().copyTo(dropped.workspace(), cancelled));
            dropped.disconnect();
            assertRefused(
                    ErrorCode.CONTAINER_UNAVAILABLE,
                    () -> source.workspace().copyTo(dropped.workspace(), new CallContext()));
            assertRefused(
                    ErrorCode.WORKSPACE_LIMIT_EXCEEDED,
                    () -> source.workspace().copyTo(small.workspace(), new CallContext()));

            source.workspace().copyTo(target.workspace(), new CallContext());
            assertThat(target.js(DESCRIBE)).isEqualTo(before);
            assertThat(source.js(DESCRIBE)).isEqualTo(before);
        }
    }

    @Test
    void holesStayHolesSpecialFilesAreLeftAndLockedFilesAreCopied() throws IOException {
        try (BareSandbox source = new BareSandbox("runc", 1);
                BareSandbox target = new BareSandbox("runc", 1)) {
            source.js("""
        fs.writeFileSync('huge', 'x'); fs.truncateSync('huge', 2 ** 40);
        fs.mkdirSync('d'); fs.writeFileSync('d/f', 'abc', {mode: 0}); fs.chmodSync('d', 0);
        net.createServer().listen('socket', () => process.reallyExit(0));""");
            source.workspace().copyTo(target.workspace(), new CallContext());
            assertThat(
                            target.js(
                                    "console.log(fs.readdirSync('.').join(), fs.statSync('huge').size, fs.statSync('d').mode & 0o777)"))
                    .isEqualTo("d,huge 1099511627776 0\n");
            assertThat(target.workspace()
                            .contents()
                            .text(WorkspacePath.of("d/f", "path"), 0, 9, 9)
                            .content())
                    .isEqualTo("abc");
        }
    }
}
