/** The entry point, which wires the other packages together. */
@NullMarked
package io.codesandbox;

import org.jspecify.annotations.NullMarked;
