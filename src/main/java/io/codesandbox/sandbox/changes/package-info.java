/** {@code export_changes}: what a sandbox did to the project, as a list, a diff and a patch, and written back after a yes. */
@NullMarked
package io.codesandbox.sandbox.changes;

import org.jspecify.annotations.NullMarked;
