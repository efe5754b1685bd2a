package io.codesandbox.e2e;

import io.codesandbox.testing.Command;
import io.codesandbox.testing.Server;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The rows of docs/performance.md, each beside its baseline from the same run, and the notes below them. */
final class BenchmarkTable {
    private final List<String> rows = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    void row(String name, Samples ours, Samples dockerRun, double target) {
        row(name, ours, DockerRun.NAME, dockerRun, target);
    }

    void row(String name, Samples ours, String baselineName, Samples baseline, double target) {
        double ratio = ours.median() / baseline.median();
        rows.add(String.format(
                Locale.ROOT,
                "| %s | %d | %.1f | %.1f | %s | %.1f | %.3f | %s | %s |",
                name,
                ours.values().size(),
                ours.median(),
                ours.p99(),
                baselineName,
                baseline.median(),
                ratio,
                BigDecimal.valueOf(target).stripTrailingZeros().toPlainString(),
                ratio <= target ? "met" : "missed"));
        System.out.println(rows.get(rows.size() - 1)); // a whole run is long
    }

    void note(String text) {
        notes.add(text);
        System.out.println(text);
    }

    void print() {
        System.out.printf(
                Locale.ROOT,
                "%n| Measure | n | Median ms | p99 ms | Baseline | Its median ms | Ratio | Target | |%n|---|--:|--:|--:|---|--:|--:|--:|---|%n%s%n%n%s%n%nJava %s, %d cores%n",
                String.join("\n", rows),
                String.join("\n", notes),
                Runtime.version(),
                Runtime.getRuntime().availableProcessors());
    }

    static long residentMegabytes(Server server) {
        return Long.parseLong(Command.run(
                                "ps",
                                "-o",
                                "rss=",
                                "-p",
                                Long.toString(server.process().pid()))
                        .succeeded()
                        .strip())
                * 1024
                / 1_000_000;
    }
}
