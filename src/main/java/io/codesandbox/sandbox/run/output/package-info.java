/** What a run or a job printed: keeping it within bounds, and shaping it for a reader. */
@NullMarked
package io.codesandbox.sandbox.run.output;

import org.jspecify.annotations.NullMarked;
