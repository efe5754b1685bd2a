/** Checks the promises on the user's own machine. */
@NullMarked
package io.codesandbox.doctor;

import org.jspecify.annotations.NullMarked;
