/** Finds an engine that answers, and runs bounded calls against it. */
@NullMarked
package io.codesandbox.engine.docker.discovery;

import org.jspecify.annotations.NullMarked;
