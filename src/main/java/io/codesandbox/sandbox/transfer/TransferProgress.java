package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.CallContext;
import io.codesandbox.support.Sizes;
import java.time.Duration;

/** Tells the client how far a transfer has come, once it has taken a while. */
public final class TransferProgress {
    private static final long INTERVAL_NANOS = Duration.ofMillis(250).toNanos();

    private final CallContext call;
    private final int totalFiles;
    private final long totalBytes;
    private long lastTold = System.nanoTime();
    private int files;
    private long bytes;

    public TransferProgress(CallContext call, int totalFiles, long totalBytes) {
        this.call = call;
        this.totalFiles = totalFiles;
        this.totalBytes = totalBytes;
    }

    public void add(int moreFiles, long moreBytes) {
        call.throwIfCancelled();
        files += moreFiles;
        bytes += moreBytes;
        long now = System.nanoTime();
        if (now - lastTold >= INTERVAL_NANOS) {
            lastTold = now;
            call.progress("Copied " + files + " of " + totalFiles + " files, " + bytes / Sizes.MIB + " of "
                    + totalBytes / Sizes.MIB + " MiB\n");
        }
    }
}
