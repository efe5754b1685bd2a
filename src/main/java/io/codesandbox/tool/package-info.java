/** The tools: their words for the model, and their requests. Each only translates for the sandbox package. */
@NullMarked
package io.codesandbox.tool;

import org.jspecify.annotations.NullMarked;
