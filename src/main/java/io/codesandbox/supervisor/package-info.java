/** The host's end of the protocol in containers/native/supervisor/protocol.h. It sees only streams, and trusts no reply. */
@NullMarked
package io.codesandbox.supervisor;

import org.jspecify.annotations.NullMarked;
