package io.codesandbox.mcp.binding;

/**
 * A bean with {@code @Tool} methods. Each takes a request record and a {@link ToolCall}, returns a record, and has
 * {@link ToolHints}.
 */
public interface ToolBean {
    /** Whether the settings call for this tool of the bean. */
    default boolean offers(String tool) {
        return true;
    }
}
