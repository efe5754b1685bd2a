/** Writes a sandbox's changes into the user's project: all of them or none, also if the server is killed halfway. */
@NullMarked
package io.codesandbox.project.apply;

import org.jspecify.annotations.NullMarked;
