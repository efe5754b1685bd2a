/** Both revisions of MCP, and the calls under way: their order, progress and cancellation. */
@NullMarked
package io.codesandbox.mcp.protocol;

import org.jspecify.annotations.NullMarked;
