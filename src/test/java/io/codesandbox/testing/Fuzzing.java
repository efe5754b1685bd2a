package io.codesandbox.testing;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Gives a fuzzing property many more tries under {@code -Pfuzz}, and prints how many it had. */
public final class Fuzzing implements AroundPropertyHook {
    public static final boolean LONG = Boolean.getBoolean("fuzz.long");

    @Override
    public PropagationMode propagateTo() {
        return PropagationMode.ALL_DESCENDANTS;
    }

    @Override
    public PropertyExecutionResult aroundProperty(PropertyLifecycleContext context, PropertyExecutor property) {
        context.attributes().setTries(context.attributes().tries().orElseThrow() * (LONG ? 50 : 1));
        PropertyExecutionResult result = property.execute();
        System.out.printf("fuzz: %s: %d inputs%n", context.targetMethod().getName(), result.countChecks());
        return result;
    }
}
