package io.codesandbox.differential;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The written programs. Each is a file, or a folder with a main.* and its side files. */
final class Corpus {
    private static final Path ROOT = Path.of("src/test/differential");

    private Corpus() {}

    static List<Program> of(Interpreter interpreter) throws IOException {
        List<Program> programs = new ArrayList<>();
        try (Stream<Path> entries = Files.list(ROOT.resolve(interpreter.id))) {
            for (Path entry : entries.sorted().toList()) {
                programs.add(Files.isDirectory(entry) ? fromFolder(entry) : fromFile(entry));
            }
        }
        return programs;
    }

    /** The files below a folder, by path. */
    static Map<String, String> filesIn(Path folder, Charset charset) throws IOException {
        Map<String, String> files = new TreeMap<>();
        try (Stream<Path> entries = Files.walk(folder)) {
            for (Path file : entries.filter(Files::isRegularFile).toList()) {
                files.put(folder.relativize(file).toString(), Files.readString(file, charset));
            }
        }
        return files;
    }

    private static Program fromFile(Path file) throws IOException {
        String name = file.getFileName().toString();
        return new Program(name, "main" + name.substring(name.lastIndexOf('.')), Files.readString(file), Map.of());
    }

    private static Program fromFolder(Path folder) throws IOException {
        Map<String, String> files = filesIn(folder, StandardCharsets.UTF_8);
        String main = files.keySet().stream()
                .filter(path -> path.matches("main\\.\\w+"))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(folder + " has no main file"));
        String source = files.remove(main);
        return new Program(folder.getFileName().toString(), main, source, files);
    }
}
