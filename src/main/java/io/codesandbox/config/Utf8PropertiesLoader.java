package io.codesandbox.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.FileCopyUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Loads .properties files as UTF-8, where Spring's own loader takes them for Latin-1. META-INF/spring.factories names it. */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class Utf8PropertiesLoader implements PropertySourceLoader {
    @Override
    public String[] getFileExtensions() {
        return new String[] {"properties"};
    }

    @Override
    public List<PropertySource<?>> load(String name, Resource file) throws IOException {
        PropertySourceLoader spring = new PropertiesPropertySourceLoader();
        try (Reader text = new UnicodeReader(file.getInputStream())) {
            return spring.load(
                    name,
                    new ByteArrayResource(FileCopyUtils.copyToString(text).getBytes(UTF_8), file.getDescription()),
                    UTF_8);
        } catch (CharacterCodingException e) {
            return spring.load(name, file); // settings format 1 allows Latin-1
        }
    }
}
