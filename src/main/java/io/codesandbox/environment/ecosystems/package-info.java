/** What each ecosystem reads of a project and of the user's settings. Its recipe is in containers/environment/recipes. */
@NullMarked
package io.codesandbox.environment.ecosystems;

import org.jspecify.annotations.NullMarked;
