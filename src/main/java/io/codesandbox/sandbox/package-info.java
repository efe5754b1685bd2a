/** Sessions and one-shot runs: their life cycle, their limits and what they refuse. */
@NullMarked
package io.codesandbox.sandbox;

import org.jspecify.annotations.NullMarked;
