package io.codesandbox.engine.docker;

import io.codesandbox.engine.ContainerEngine;
import java.io.IOException;
import java.util.Map;

/** What differs between Docker and Podman. An instance exists only for an engine that can enforce the limits. */
interface Dialect {
    /** Creates a hardened container, without starting it. */
    void create(ContainerEngine.Launch launch) throws IOException;

    /** What a build request needs beyond the common parameters. */
    Map<String, Object> buildParameters();
}
