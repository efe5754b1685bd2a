/** The audit log. */
@NullMarked
package io.codesandbox.audit;

import org.jspecify.annotations.NullMarked;
