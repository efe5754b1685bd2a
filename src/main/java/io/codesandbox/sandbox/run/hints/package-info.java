/** The advice that comes with a run: one table for what it printed, and one list for how it ended. */
@NullMarked
package io.codesandbox.sandbox.run.hints;

import org.jspecify.annotations.NullMarked;
