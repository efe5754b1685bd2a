package io.codesandbox.project.git;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.SandboxException;
import java.io.IOException;

/** The message completes a sentence about a .git, and holds no path. */
public final class UnreadableRepositoryException extends IOException {
    UnreadableRepositoryException(String predicate) {
        super(predicate);
    }

    private UnreadableRepositoryException(Exception cause) {
        super("is damaged, or in a format that cannot be read", cause);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** JGit reports some damage with unchecked exceptions, and its messages hold paths. */
    static UnreadableRepositoryException of(Exception cause) {
        if (cause instanceof SandboxException refusal) {
            throw refusal;
        }
        return cause instanceof UnreadableRepositoryException known ? known : new UnreadableRepositoryException(cause);
    }
}
