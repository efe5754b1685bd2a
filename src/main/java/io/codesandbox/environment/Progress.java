package io.codesandbox.environment;

/** Follows a {@code prepare}. No text holds a control character but the line feed. */
public interface Progress {
    void begin(String step);

    void note(String text);

    /** A line that an installer has printed. */
    void output(String line);
}
