package io.codesandbox.config;

import io.codesandbox.support.Sizes;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileCopyUtils;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a small file that a person wrote. */
public final class TextFile {
    private TextFile() {}

    /** Any failure is a {@link SettingException} that names the file and the cause. */
    public static String read(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new SettingException(file + (Files.exists(file) ? " is not a regular file." : " does not exist."));
        }
        try (Reader text = new UnicodeReader(Files.newInputStream(file))) {
            if (Files.size(file) > Sizes.MIB) {
                throw new SettingException(file + " is over 1 MiB.");
            }
            return FileCopyUtils.copyToString(text);
        } catch (CharacterCodingException e) {
            throw new SettingException(file + " is not in UTF-8. Save it in that encoding.");
        } catch (IOException e) {
            throw new SettingException(file + " cannot be read. Check its permissions.");
        }
    }
}
