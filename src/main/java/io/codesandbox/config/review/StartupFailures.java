package io.codesandbox.config.review;

import io.codesandbox.config.SettingException;
import io.codesandbox.support.FailureText;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.web.server.PortInUseException;

/** Turns whatever stopped the start-up into one readable line. Spring's own failure analyzers report to a log that is off. */
public final class StartupFailures {
    private StartupFailures() {}

    public static String explain(Throwable failure) {
        String message = "Could not start: " + FailureText.describe(failure);
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SettingException) {
                return String.valueOf(cause.getMessage());
            }
            if (cause instanceof UnboundConfigurationPropertiesException unbound) {
                return unbound.getUnboundProperties().stream()
                        .map(StartupFailures::withSuggestion)
                        .collect(Collectors.joining(", ", "Unknown setting: ", ". See docs/configuration.md."));
            }

            if (cause instanceof PortInUseException busy) {
                return "Port " + busy.getPort()
                        + " is in use, and the dev profile needs it. Choose another with --server.port.";
            }
            if (cause instanceof BindException bind) {
                message = SettingException.name(bind.getName().toString()) + inFile(bind.getProperty()) + " must be "
                        + expected(bind.getTarget().getType().toClass()) + ".";
            }
        }
        return message;
    }

    private static String withSuggestion(ConfigurationProperty unknown) {
        String name = unknown.getName().toString();
        Optional<String> advice = SettingNames.nearest(name).map(meant -> " (did you mean " + meant + "?)");
        return Spelling.shown(name) + inFile(unknown) + advice.orElse("");
    }

    private static String inFile(@Nullable ConfigurationProperty property) {
        var source = property == null ? null : property.getSource();
        Object underlying = source == null ? null : source.getUnderlyingSource();
        return underlying instanceof UserSource own && own.isFile() ? " in " + own.place : "";
    }

    private static String expected(Class<?> type) {
        if (type.isEnum()) {
            return "one of " + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
        }
        return switch (type.getSimpleName().toLowerCase(Locale.ROOT)) {
            case "duration" -> "a number of seconds, or a time such as 10m";
            case "datasize" -> "a size such as 512KB, 64MB or 1.5GB";
            case "boolean" -> "true or false";
            case "int", "integer" -> "a whole number";
            case "double" -> "a number";
            default -> "written as docs/configuration.md shows";
        };
    }
}
