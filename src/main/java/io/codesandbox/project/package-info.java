/** What of the user's folder a sandbox may see, and how that folder is read without following a link out of it. */
@NullMarked
package io.codesandbox.project;

import org.jspecify.annotations.NullMarked;
