/** The command line. A command parses its arguments, calls the package that does the work, and prints. */
@NullMarked
package io.codesandbox.cli;

import org.jspecify.annotations.NullMarked;
