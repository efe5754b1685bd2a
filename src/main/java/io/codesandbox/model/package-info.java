/** The domain's values and error codes. Every package but {@code support} may use them. */
@NullMarked
package io.codesandbox.model;

import org.jspecify.annotations.NullMarked;
