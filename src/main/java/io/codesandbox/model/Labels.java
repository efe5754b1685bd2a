package io.codesandbox.model;

/** The labels on images and containers. The names are public. */
public final class Labels {
    private static final String PREFIX = "io.code-sandbox-mcp.";

    public static final String MANAGED = PREFIX + "managed";
    public static final String EXPIRES_AT = PREFIX + "expires-at";
    public static final String PROFILE = PREFIX + "profile";
    public static final String RUNTIME_VERSION = PREFIX + "runtime-version";
    /** A digest of what an image was built from, which tells whether it is current. */
    public static final String SOURCE = PREFIX + "source";

    /** The version of the images' contents. Raise it when a server could not work with the images before it. */
    public static final String CURRENT_RUNTIME_VERSION = "1.1.0";

    private Labels() {}
}
