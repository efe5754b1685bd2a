/** Shows what the import folder offers. */
@NullMarked
package io.codesandbox.sandbox.transfer.listing;

import org.jspecify.annotations.NullMarked;
