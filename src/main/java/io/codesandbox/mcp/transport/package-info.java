/** Lines in, lines out: JSON messages over stdin and stdout, within fixed memory. It knows no MCP method. */
@NullMarked
package io.codesandbox.mcp.transport;

import org.jspecify.annotations.NullMarked;
