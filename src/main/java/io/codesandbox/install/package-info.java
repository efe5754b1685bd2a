/** Installs the server, its launcher and its images, registers it with AI CLIs, and removes it again. */
@NullMarked
package io.codesandbox.install;

import org.jspecify.annotations.NullMarked;
