/** Wires the transport, the protocols and the tool binding into Spring AI's MCP server. */
@NullMarked
package io.codesandbox.mcp;

import org.jspecify.annotations.NullMarked;
