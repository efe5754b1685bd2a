/** Turns {@code @Tool} methods into MCP tools: schemas, argument checks, replies and auditing. */
@NullMarked
package io.codesandbox.mcp.binding;

import org.jspecify.annotations.NullMarked;
