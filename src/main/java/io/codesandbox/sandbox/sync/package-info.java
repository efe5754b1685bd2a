/** Keeps a sandbox's copy of the user's project current, without losing what was done to it in the sandbox. */
@NullMarked
package io.codesandbox.sandbox.sync;

import org.jspecify.annotations.NullMarked;
