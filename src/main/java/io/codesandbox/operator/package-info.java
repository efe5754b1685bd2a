/** What the commands work with: the user at the terminal, and the engine and settings that their flags give. */
@NullMarked
package io.codesandbox.operator;

import org.jspecify.annotations.NullMarked;
