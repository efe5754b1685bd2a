package io.codesandbox.operator;

import io.codesandbox.config.SandboxProfiles;
import io.codesandbox.config.review.SettingsInForce;
import io.codesandbox.engine.ContainerEngine;
import io.codesandbox.engine.ImageBuilder;
import io.codesandbox.engine.ImageStore;
import io.codesandbox.engine.Inspector;
import io.codesandbox.environment.Preparation;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a command works with, under the user's settings.
 *
 * @param builder null for a cluster, whose images the operator provides
 * @param store null for a cluster
 * @param preparation null for a cluster
 * @param labels the operator's, for containers
 */
public record Services(
        ContainerEngine engine,
        Inspector inspector,
        @Nullable ImageBuilder builder,
        @Nullable ImageStore store,
        @Nullable Preparation preparation,
        SandboxProfiles profiles,
        SettingsInForce settings,
        Map<String, String> labels,
        Runnable closing)
        implements AutoCloseable {

    @Override
    public void close() {
        closing.run();
    }
}
