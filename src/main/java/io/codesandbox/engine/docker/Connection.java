package io.codesandbox.engine.docker;

/** An engine that has answered, and that can enforce the limits. */
record Connection(Endpoint endpoint, Api api, Dialect dialect, String description) {}
