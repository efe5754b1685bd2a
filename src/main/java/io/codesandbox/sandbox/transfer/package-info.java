/** Import and export: copies between a workspace and the user's folders. */
@NullMarked
package io.codesandbox.sandbox.transfer;

import org.jspecify.annotations.NullMarked;
