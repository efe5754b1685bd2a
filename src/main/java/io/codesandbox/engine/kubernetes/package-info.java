/** Sandboxes as Pods, through the fabric8 client. Nothing here is loaded unless that engine is asked for. */
@NullMarked
package io.codesandbox.engine.kubernetes;

import org.jspecify.annotations.NullMarked;
