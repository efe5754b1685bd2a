/** What the tools call: sessions, one-shot runs, and when each must end. */
@NullMarked
package io.codesandbox.sandbox;

import org.jspecify.annotations.NullMarked;
