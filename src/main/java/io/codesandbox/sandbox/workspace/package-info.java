/** Writing, listing, reading, editing and deleting a sandbox's files. */
@NullMarked
package io.codesandbox.sandbox.workspace;

import org.jspecify.annotations.NullMarked;
