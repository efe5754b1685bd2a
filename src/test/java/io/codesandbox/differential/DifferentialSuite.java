package io.codesandbox.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Code must compute what the plain interpreter computes, however the server runs it. Each language has a subclass.
 * docs/testing.md describes the corpus and the system properties.
 */
abstract class DifferentialSuite {
    private record Run(Program program, Way way) {}

    private final Interpreter interpreter;
    private final int generatedPrograms;
    private final int containersPerProgram;
    private final Map<Run, Outcome> outcomes = new ConcurrentHashMap<>();
    private final Map<Run, AssertionError> failedCalls = new ConcurrentHashMap<>();

    /** {@code containersPerProgram}: in how many of the ways that use up a container each program runs. */
    DifferentialSuite(Interpreter interpreter, int generatedPrograms, int containersPerProgram) {
        this.interpreter = interpreter;
        this.generatedPrograms = Integer.getInteger("differential.generated", generatedPrograms);
        this.containersPerProgram = containersPerProgram;
    }

    /** A program that depends on nothing but {@code random}. */
    abstract Program generate(String name, Random random);

    @TestFactory
    Stream<DynamicTest> computesWhatThePlainInterpreterDoes() throws Exception {
        TestEngine.DOCKER.provideToolbox();
        List<Program> programs = programs();
        assertThat(programs).as("the programs that differential.only finds").isNotEmpty();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<?>> servers = new ArrayList<>();
            for (Way.Setup setup : Way.Setup.values()) {
                servers.add(threads.submit(() -> runAll(programs, setup)));
            }
            Map<Program, Outcome> plain = PlainRuns.of(interpreter, programs);
            for (Future<?> server : servers) {
                server.get();
            }
            return programs.stream()
                    .map(program -> DynamicTest.dynamicTest(program.name(), () -> judge(program, plain.get(program))));
        } finally {
            threads.shutdownNow();
        }
    }

    private List<Program> programs() throws IOException {
        long first = Long.getLong("differential.seed", 1);
        Stream<Program> generated = LongStream.range(first, first + generatedPrograms)
                // The first numbers from neighbouring seeds are alike.
                .mapToObj(seed -> generate("seed-" + seed, new Random(new Random(seed).nextLong())));
        Pattern only = Pattern.compile(System.getProperty("differential.only", ""));
        return Stream.concat(Corpus.of(interpreter).stream(), generated)
                .filter(program -> only.matcher(program.name()).find())
                .toList();
    }

    private List<Way> waysOf(Program program) {
        return program.runsEverywhere() || Boolean.getBoolean("differential.everywhere")
                ? Way.allFor(program)
                : Way.sampleFor(program, containersPerProgram);
    }

    private Void runAll(List<Program> programs, Way.Setup setup) throws IOException {
        List<Run> runs = programs.stream()
                .flatMap(program -> waysOf(program).stream().map(way -> new Run(program, way)))
                .filter(run -> run.way().setup() == setup)
                .toList();
        if (runs.isEmpty()) {
            return null;
        }
        try (ServerRuns server = new ServerRuns(interpreter, setup)) {
            for (Run run : runs) {
                try {
                    outcomes.put(run, server.run(run.program(), run.way().form()));
                } catch (AssertionError e) {
                    failedCalls.put(run, e);
                }
            }
        }
        return null;
    }

    private void judge(Program program, Outcome plain) {
        // A program that is broken fails alike in every way, and so compares nothing.
        assertThat(plain.stdout())
                .as(
                        "what %s prints in plain %s, where stderr is %s",
                        program.name(), interpreter.program, plain.stderr())
                .isNotEmpty();
        Map<String, List<Way>> waysByDifference = new TreeMap<>();
        for (Way way : waysOf(program)) {
            Run run = new Run(program, way);
            List<String> differences = failedCalls.containsKey(run)
                    ? List.of("a call failed: " + failedCalls.get(run).getMessage())
                    : outcomes.get(run).differencesFrom(plain, interpreter, program, way);
            if (!differences.isEmpty()) {
                waysByDifference
                        .computeIfAbsent(String.join("\n    ", differences), text -> new ArrayList<>())
                        .add(way);
            }
        }
        if (!waysByDifference.isEmpty()) {
            fail("%s differs from plain %s%n%s%s"
                    .formatted(
                            program.name(),
                            interpreter.program,
                            describe(waysByDifference),
                            program.name().startsWith("seed-") ? "Its source:\n" + program.source() : ""));
        }
    }

    private static String describe(Map<String, List<Way>> waysByDifference) {
        StringBuilder text = new StringBuilder();
        waysByDifference.forEach((difference, ways) -> text.append("  %s:%n    %s%n"
                .formatted(ways.stream().map(Way::toString).collect(Collectors.joining("; ")), difference)));
        return text.toString();
    }
}
