package io.codesandbox.config;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Conditions that pick the local engines' beans or the cluster's, so that the other's classes are never loaded. */
public final class EngineChoice {
    private EngineChoice() {}

    private static boolean isKubernetes(ConditionContext context) {
        return Binder.get(context.getEnvironment())
                        .bind("code-sandbox.engine", SandboxProperties.Engine.class)
                        .orElse(SandboxProperties.Engine.AUTO)
                == SandboxProperties.Engine.KUBERNETES;
    }

    /** A cluster, which is only ever used when it is asked for. */
    public static final class Cluster implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return isKubernetes(context);
        }
    }

    /** Docker or Podman. */
    public static final class Local implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !isKubernetes(context);
        }
    }
}
