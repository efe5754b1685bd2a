/** A project's own dependencies: the image that {@code prepare} makes for a folder, and finding it again. */
@NullMarked
package io.codesandbox.environment;

import org.jspecify.annotations.NullMarked;
