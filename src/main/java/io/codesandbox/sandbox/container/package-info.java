/** Starting and removing containers, the pool of spares, and the sweep. */
@NullMarked
package io.codesandbox.sandbox.container;

import org.jspecify.annotations.NullMarked;
