/** What a run or a job gives back. */
@NullMarked
package io.codesandbox.model.result;

import org.jspecify.annotations.NullMarked;
