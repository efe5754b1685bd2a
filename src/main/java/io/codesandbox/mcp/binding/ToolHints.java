package io.codesandbox.mcp.binding;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** What MCP says of a tool beyond its name and description. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface ToolHints {
    String title();

    boolean readOnly() default false;

    boolean destructive() default false;

    /** False for a tool that must not wait behind its session's other calls. */
    boolean queued() default true;

    /** False for a tool whose result may come without structured content. */
    boolean outputSchema() default true;
}
