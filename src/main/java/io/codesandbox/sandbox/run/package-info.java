/** One run of a program or cell: its command, timeout and result. */
@NullMarked
package io.codesandbox.sandbox.run;

import org.jspecify.annotations.NullMarked;
