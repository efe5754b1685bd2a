package io.codesandbox.sandbox.run.output;

/** A program's stdout and stderr, each kept up to a budget. */
public record Streams(CapturedOutput stdout, CapturedOutput stderr) {
    /** {@code largestBudget}: the most that will be shown of each. {@code shaped}: tidied for a reader. */
    public static Streams of(int largestBudget, boolean shaped) {
        return new Streams(
                new CapturedOutput(largestBudget, shaped ? new OutputShaper(false) : null),
                new CapturedOutput(largestBudget, shaped ? new OutputShaper(true) : null));
    }

    public CapturedOutput get(boolean inStderr) {
        return inStderr ? stderr : stdout;
    }

    public void copyTo(Streams other) {
        stdout.copyTo(other.stdout);
        stderr.copyTo(other.stderr);
    }
}
