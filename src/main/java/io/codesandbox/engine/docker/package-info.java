/** Docker and Podman, through the Docker Engine API. No other package uses docker-java. */
@NullMarked
package io.codesandbox.engine.docker;

import org.jspecify.annotations.NullMarked;
