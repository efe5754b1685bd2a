package io.codesandbox.model;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The labels on images and containers. The names are public. */
public final class Labels {
    public static final String PREFIX = "io.code-sandbox-mcp.";

    public static final String MANAGED = PREFIX + "managed";
    public static final String EXPIRES_AT = PREFIX + "expires-at";

    /** On a Pod: a random value for each server process, which watches only its own. */
    public static final String OWNER = PREFIX + "owner";

    public static final String PROFILE = PREFIX + "profile";
    public static final String RUNTIME_VERSION = PREFIX + "runtime-version";
    /** On a container: the name of its sandbox profile. */
    public static final String SANDBOX_PROFILE = PREFIX + "sandbox-profile";

    /** "true" on a stage of one of our builds, which nothing needs once the build is over. */
    public static final String BUILD_STAGE = PREFIX + "build-stage";

    /** A digest of the files that an image was built from. The server uses only an image of its own sources. */
    public static final String SOURCE = PREFIX + "source";
    /** The stand-in base images that a build used in place of the pinned ones, if any. */
    public static final String STAND_INS = PREFIX + "stand-ins";

    /** On a project's image: its folder. */
    public static final String PROJECT = PREFIX + "project";
    /** On a project's image: the names of the toolchain images below it. */
    public static final String TOOLCHAINS = PREFIX + "toolchains";

    /** The names of the images that {@code prepare} makes, without their tags. */
    public static final String PROJECT_IMAGE = "code-sandbox-mcp-project";

    public static final String TOOLCHAIN_IMAGE = "code-sandbox-mcp-toolchain";

    /** The version of the images' contents. Raise it when a server could not work with the images before it. */
    public static final String CURRENT_RUNTIME_VERSION = "1.3.0";

    private Labels() {}

    /** Null unless the text is a time as {@link #EXPIRES_AT} holds it. */
    public static @Nullable Instant time(String epochSeconds) {
        return epochSeconds.matches("[1-9][0-9]{0,11}") ? Instant.ofEpochSecond(Long.parseLong(epochSeconds)) : null;
    }

    /** The profile of the container that has these labels. */
    public static String profileOf(Map<String, String> labels) {
        return labels.getOrDefault(SANDBOX_PROFILE, "unknown");
    }
}
