package io.codesandbox.engine;

import io.codesandbox.config.SandboxProperties.Engine;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Conditions that pick the local engines' beans or the cluster's, so that the other's classes are never loaded. */
public final class EngineChoice {
    private EngineChoice() {}

    /** A cluster, which is only ever used when it is asked for. */
    public static final class Cluster implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            var engine = Binder.get(context.getEnvironment()).bind("code-sandbox.engine", Engine.class);
            return engine.orElse(Engine.AUTO) == Engine.KUBERNETES;
        }
    }

    /** Docker or Podman. */
    public static final class Local implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return !new Cluster().matches(context, metadata);
        }
    }
}
