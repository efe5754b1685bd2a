/** Containers on Docker and Podman. Only this package and those below it use docker-java. */
@NullMarked
package io.codesandbox.engine.docker;

import org.jspecify.annotations.NullMarked;
