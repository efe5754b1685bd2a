/** The command line, and the {@code setup} command. */
@NullMarked
package io.codesandbox.cli;

import org.jspecify.annotations.NullMarked;
