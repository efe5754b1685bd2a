/** The hardening of a container, as Docker and Podman each spell it. */
@NullMarked
package io.codesandbox.engine.docker.dialect;

import org.jspecify.annotations.NullMarked;
