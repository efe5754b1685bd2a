package io.codesandbox.config;

import io.codesandbox.support.FailureText;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.web.server.PortInUseException;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Turns whatever stopped the start-up into one readable message. */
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
                        .map(property -> withSuggestion(property.getName().toString()))
                        .collect(Collectors.joining(", ", "Unknown setting: ", ". See docs/configuration.md."));
            }
            if (cause instanceof MarkedYAMLException yaml && yaml.getProblemMark() != null) {
                return "The settings file in %s is not valid YAML at line %d: %s. Indent with spaces, and put a space after each colon."
                        .formatted(
                                UserFolders.current().config(),
                                yaml.getProblemMark().getLine() + 1,
                                yaml.getProblem());
            }
            if (cause instanceof PortInUseException busy) {
                return "Port " + busy.getPort()
                        + " is in use, and the dev profile needs it. Choose another with --server.port.";
            }
            if (cause instanceof BindException bind) {
                message = SettingException.name(bind.getName().toString()) + " must be "
                        + expected(bind.getTarget().getType().toClass()) + ".";
            }
        }
        return message;
    }

    private static String withSuggestion(String property) {
        return Spelling.shown(property)
                + SettingNames.nearest(property)
                        .map(meant -> " (did you mean " + meant + "?)")
                        .orElse("");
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
