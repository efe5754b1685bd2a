package io.codesandbox.engine.docker;

/**
 * An engine that has answered.
 *
 * @param architecture as images name it, such as amd64 or arm64
 */
record ConnectedEngine(Endpoint endpoint, EngineApi api, Dialect dialect, String description, String architecture) {}
