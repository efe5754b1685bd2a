/**
 * Answers a client's opening requests, the handshake and the tool list, while Spring is still starting. It sends what an
 * earlier start of the same build with the same settings has kept. This code runs before anything else is loaded, so it
 * uses no logger and no object mapper.
 */
@NullMarked
package io.codesandbox.mcp.opening;

import org.jspecify.annotations.NullMarked;
