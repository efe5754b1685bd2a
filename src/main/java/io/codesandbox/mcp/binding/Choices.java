package io.codesandbox.mcp.binding;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The values that the tool list shows for a text field. The tool checks them itself, since it can say more of a wrong one. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Choices {
    /** One of the {@link DescriptionPlaceholders}, with the values apart by spaces. */
    String value();
}
