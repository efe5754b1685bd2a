package io.codesandbox.mcp.protocol;

/** What the server says of itself in either protocol. {@code instructions} are for the model. */
public record ServerIdentity(String name, String version, String instructions) {}
