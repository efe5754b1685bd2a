/** What the server needs from a container engine. */
@NullMarked
package io.codesandbox.engine;

import org.jspecify.annotations.NullMarked;
