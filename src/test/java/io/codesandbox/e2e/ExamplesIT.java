package io.codesandbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.codesandbox.testing.Server;
import io.codesandbox.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Replays the calls in docs/examples.md, and compares the results with what the page shows. */
class ExamplesIT {

    @TempDir
    Path folder;

    @Test
    void fixingAFailingTestSuite() throws IOException {
        assertThat(replay("Fix a failing test suite")).hasSize(6);
    }

    @Test
    void exploringALargeCsvFile() throws IOException {
        StringBuilder csv = new StringBuilder("day,region,units,price\n");
        Random random = new Random(1);
        List<String> regions = List.of("north", "south", "east", "west");
        while (csv.length() < 20_000_000) {
            int day = random.nextInt(365);
            int region = random.nextInt(4);
            double season = 1 + 0.4 * StrictMath.sin(day / 58.0 + region);
            csv.append(LocalDate.ofYearDay(2025, day + 1))
                    .append(',')
                    .append(regions.get(region))
                    .append(',');
            csv.append(1 + (int) (random.nextInt(10 + 3 * region) * season))
                    .append(',')
                    .append(5 + random.nextInt(20))
                    .append(".50\n");
        }
        Files.writeString(folder.resolve("sales.csv"), csv);

        List<JsonNode> results = replay(
                "Explore a 20 MB CSV file",
                "--code-sandbox.import-dir=" + folder,
                "--code-sandbox.export-dir=" + folder);

        List<byte[]> charts = results.stream()
                .flatMap(result -> Server.images(result).stream())
                .toList();
        assertThat(charts).hasSize(1);
        Files.write(TestEngine.JAR.resolveSibling("chart.png"), charts.get(0)); // the source of docs/chart.png
        Map<String, Double> expected = csv.toString()
                .lines()
                .skip(1)
                .map(line -> line.split(",", -1))
                .collect(Collectors.groupingBy(
                        row -> row[1],
                        Collectors.summingDouble(row -> Integer.parseInt(row[2]) * Double.parseDouble(row[3]))));
        assertThat(Files.readAllLines(folder.resolve("summary.csv")).stream()
                        .skip(1)
                        .map(line -> line.split(",", -1))
                        .collect(Collectors.toMap(row -> row[0], row -> Double.parseDouble(row[1]))))
                .isEqualTo(expected);
    }

    @Test
    void recoveringFromAnInfiniteLoop() throws IOException {
        assertThat(replay("Recover from an infinite loop", "--spring.profiles.active=workbench"))
                .hasSize(6);
    }

    private static List<JsonNode> replay(String heading, String... flags) throws IOException {
        try (Server server = new Server(TestEngine.DOCKER, flags)) {
            return Transcript.replay("docs/examples.md", heading, server);
        }
    }
}
