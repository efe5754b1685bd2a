package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.Sizes;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Tells the client how far a transfer has come, once it has taken a while. */
public final class TransferProgress {
    private static final long INTERVAL_NANOS = Duration.ofMillis(250).toNanos();

    private record Totals(int files, long bytes) {}

    private final CallContext call;
    private long lastTold = System.nanoTime();
    private @Nullable Totals totals;
    private int files;
    private long bytes;

    public TransferProgress(CallContext call) {
        this.call = call;
    }

    /** Says how much there is in all, once that is known. */
    public void expect(int totalFiles, long totalBytes) {
        totals = new Totals(totalFiles, totalBytes);
    }

    public void add(int moreFiles, long moreBytes) {
        call.throwIfCancelled();
        files += moreFiles;
        bytes += moreBytes;
        long now = System.nanoTime();
        if (now - lastTold >= INTERVAL_NANOS) {
            lastTold = now;
            call.progress(
                    totals == null
                            ? "Copied " + files + " files, " + bytes / Sizes.MIB + " MiB\n"
                            : "Copied " + files + " of " + totals.files() + " files, " + bytes / Sizes.MIB + " of "
                                    + totals.bytes() / Sizes.MIB + " MiB\n");
        }
    }
}
