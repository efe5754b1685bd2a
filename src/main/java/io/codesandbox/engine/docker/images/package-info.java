/** Builds, finds and removes images on a local engine. */
@NullMarked
package io.codesandbox.engine.docker.images;

import org.jspecify.annotations.NullMarked;
