/** Reports on the user's own machine: what is there, and whether the promises hold on it. */
@NullMarked
package io.codesandbox.doctor;

import org.jspecify.annotations.NullMarked;
