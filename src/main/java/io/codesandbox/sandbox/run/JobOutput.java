package io.codesandbox.sandbox.run;

import io.codesandbox.model.CallContext;
import io.codesandbox.sandbox.run.output.Streams;
import io.codesandbox.sandbox.run.output.WholeCharacters;
import io.codesandbox.supervisor.Supervisor;
import java.nio.ByteBuffer;

/**
 * One job's output, on its way from the supervisor to the check that reports it. The supervisor hands it over only
 * once, so a check commits to replying before it takes any. What a cancelled check was sent waits here for the next.
 */
final class JobOutput {
    private final int outputCap;
    private final WholeCharacters stdout = new WholeCharacters();
    private final WholeCharacters stderr = new WholeCharacters();
    private Streams waiting;

    JobOutput(int outputCap) {
        this.outputCap = outputCap;
        this.waiting = Streams.of(outputCap, false);
    }

    /** Receives what the supervisor sends to one check, whose report is made from {@code reported}. */
    Supervisor.Output receiver(Streams reported, CallContext call) {
        return new Supervisor.Output() {
            @Override
            public void stdout(ByteBuffer bytes) {
                call.progress(destination(reported, call).stdout().add(stdout.complete(bytes)));
            }

            @Override
            public void stderr(ByteBuffer bytes) {
                call.progress(destination(reported, call).stderr().add(stderr.complete(bytes)));
            }

            @Override
            public void pictures(ByteBuffer bytes) {
                // A job has no such stream.
            }

            @Override
            public void gap(boolean inStderr, long bytes) {
                int halfCharacter = (inStderr ? stderr : stdout).release().remaining();
                destination(reported, call).get(inStderr).skip(bytes + halfCharacter);
            }
        };
    }

    /** Completes {@code reported}, unless the check was cancelled. */
    void endCheck(Streams reported, boolean jobEnded, CallContext call) {
        Streams destination = destination(reported, call);
        if (jobEnded) {
            destination.stdout().add(stdout.release());
            destination.stderr().add(stderr.release());
        }
    }

    private Streams destination(Streams reported, CallContext call) {
        if (!call.commitToReply()) {
            return waiting;
        }
        if (waiting.stdout().size() + waiting.stderr().size() > 0) {
            waiting.copyTo(reported);
            waiting = Streams.of(outputCap, false);
        }
        return reported;
    }
}
