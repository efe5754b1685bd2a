package io.codesandbox.engine.docker.discovery;

import io.codesandbox.engine.docker.api.EngineApi;
import io.codesandbox.engine.docker.dialect.Dialect;

/**
 * An engine that has answered.
 *
 * @param architecture as images name it, such as amd64 or arm64
 */
public record ConnectedEngine(
        Endpoint endpoint, EngineApi api, Dialect dialect, String description, String architecture) {}
