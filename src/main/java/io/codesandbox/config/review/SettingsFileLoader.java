package io.codesandbox.config.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.codesandbox.config.SettingException;
import io.codesandbox.config.TextFile;
import io.codesandbox.support.FailureText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/**
 * Loads a settings file as a {@link TextFile}. Spring's own loaders take .properties for Latin-1, and their errors name no
 * file. META-INF/spring.factories names this one.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class SettingsFileLoader implements PropertySourceLoader {
    @Override
    public String[] getFileExtensions() {
        return new String[] {"properties", "yml", "yaml"};
    }

    @Override
    public List<PropertySource<?>> load(String name, Resource file) throws IOException {
        // Only the name shows a format that was given as a hint, and tells the jar's own file from the user's.
        boolean properties = name.contains(".properties]'");
        PropertySourceLoader spring =
                properties ? new PropertiesPropertySourceLoader() : new YamlPropertySourceLoader();
        if (name.contains("'class path resource [") || !file.isFile()) {
            return spring.load(name, file, UTF_8);
        }
        Path path = file.getFilePath();
        // Spring drops a document whose condition is not met, so an empty one keeps the record of them all.
        UserSource conditions = new UserSource(name + " (conditions)", path.toString(), Map.of());
        List<PropertySource<?>> documents = new ArrayList<>(List.of(conditions));
        for (PropertySource<?> parsed : parse(spring, name, path)) {
            UserSource document = UserSource.copyOf((MapPropertySource) parsed, path.toString());
            documents.add(document);
            for (Map.Entry<String, Object> entry : document.getSource().entrySet()) {
                String text = entry.getValue().toString().stripTrailing();
                if (properties) {
                    entry.setValue(text); // the format keeps the spaces at a line's end, which nobody sees
                }
                if (entry.getKey().startsWith(UserSource.ON_PROFILE)) {
                    conditions.conditionWords.addAll(List.of(text.split("[\\s,()!&|]+", -1)));
                }
            }
        }
        return documents;
    }

    private static List<PropertySource<?>> parse(PropertySourceLoader spring, String name, Path file)
            throws IOException {
        Resource text = new ByteArrayResource(TextFile.read(file).getBytes(UTF_8));
        try {
            return spring.load(name, text, UTF_8);
        } catch (MarkedYAMLException e) {
            throw new SettingException(
                    "The settings file %s is not valid YAML at line %d: %s. Indent with spaces, and put a space after each colon."
                            .formatted(file, e.getProblemMark().getLine() + 1, e.getProblem()));
        } catch (RuntimeException e) {
            throw new SettingException("The settings file " + file + " cannot be read: " + FailureText.describe(e));
        }
    }
}
