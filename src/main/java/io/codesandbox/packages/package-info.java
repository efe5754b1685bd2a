/** The user's list of packages for the toolbox, and the builds that keep its image in step. No tool leads here. */
@NullMarked
package io.codesandbox.packages;

import org.jspecify.annotations.NullMarked;
