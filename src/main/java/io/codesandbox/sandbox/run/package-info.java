/** One run of a program or cell: its command, timeout, output, figures and hints. */
@NullMarked
package io.codesandbox.sandbox.run;

import org.jspecify.annotations.NullMarked;
