/** Finds what has changed in the user's project since the last look, by the entries' stamps alone. */
@NullMarked
package io.codesandbox.project.scan;

import org.jspecify.annotations.NullMarked;
