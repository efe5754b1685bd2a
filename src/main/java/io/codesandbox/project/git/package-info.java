/**
 * The git state of the user's folder, read with JGit, and the repository that a sandbox gets in its place. A repository
 * is untrusted input: nothing that it names is run, and nothing is written to it.
 */
@NullMarked
package io.codesandbox.project.git;

import org.jspecify.annotations.NullMarked;
