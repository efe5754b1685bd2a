/** Small tools that know nothing of sandboxes: threads, clocks, text, sizes and JSON. */
@NullMarked
package io.codesandbox.support;

import org.jspecify.annotations.NullMarked;
