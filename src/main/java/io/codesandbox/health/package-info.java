/** The actuator, which only the dev profile starts. */
@NullMarked
package io.codesandbox.health;

import org.jspecify.annotations.NullMarked;
