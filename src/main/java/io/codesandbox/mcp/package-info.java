/** The stdio transport, and the adapter from {@code @Tool} methods to MCP. Errors and audit are handled here, once. */
@NullMarked
package io.codesandbox.mcp;

import org.jspecify.annotations.NullMarked;
