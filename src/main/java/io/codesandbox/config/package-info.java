/** The operator's settings, validated at start-up. No tool input reaches them. */
@NullMarked
package io.codesandbox.config;

import org.jspecify.annotations.NullMarked;
