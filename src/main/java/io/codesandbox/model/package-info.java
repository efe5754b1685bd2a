/** Values that validate themselves, and the error codes. Every other package may use them. */
@NullMarked
package io.codesandbox.model;

import org.jspecify.annotations.NullMarked;
