package io.codesandbox.config;

import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Settings bound as Spring binds them, from {@code key=value} pairs below {@code code-sandbox}. */
public final class SettingsFixture {
    private SettingsFixture() {}

    /** A later pair replaces an earlier one, and a bare key takes it back. */
    public static SandboxProperties of(String... pairs) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            values.compute("code-sandbox." + parts[0], (key, earlier) -> parts.length == 1 ? null : parts[1]);
        }
        return new Binder(new MapConfigurationPropertySource(values))
                .bindOrCreate(
                        "code-sandbox",
                        Bindable.of(SandboxProperties.class),
                        new NoUnboundElementsBindHandler(BindHandler.DEFAULT));
    }
}
