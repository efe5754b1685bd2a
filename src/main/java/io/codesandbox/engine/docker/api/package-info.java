/** The Docker Engine API on the wire: requests, and a container's attach stream. */
@NullMarked
package io.codesandbox.engine.docker.api;

import org.jspecify.annotations.NullMarked;
