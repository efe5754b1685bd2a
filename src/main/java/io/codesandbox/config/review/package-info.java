/** Finds the slips in settings that Spring would pass over, and words those that it refuses. */
@NullMarked
package io.codesandbox.config.review;

import org.jspecify.annotations.NullMarked;
