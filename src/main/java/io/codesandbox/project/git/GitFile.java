package io.codesandbox.project.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A file of the repository that a sandbox gets.
 *
 * @param name its path below .git
 */
public record GitFile(String name, Content content) {
    /** Written when the file's turn comes, since a pack is too large to hold. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    public static GitFile text(String name, String text) {
        return new GitFile(name, out -> out.write(text.getBytes(UTF_8)));
    }
}
