package io.codesandbox.model;

import io.codesandbox.support.Sha256;
import java.security.SecureRandom;
import java.util.Base64;

/** The secret that gives access to a session. */
public record SessionId(String value) {
    private static final SecureRandom RANDOM = new SecureRandom();

    public static SessionId random() {
        byte[] bits = new byte[32];
        RANDOM.nextBytes(bits);
        return new SessionId(Base64.getUrlEncoder().withoutPadding().encodeToString(bits));
    }

    /** The only form that may be logged. */
    public String hash() {
        return Sha256.of(value).substring(0, 16);
    }

    @Override
    public String toString() {
        return "session " + hash();
    }
}
