package io.codesandbox.doctor;

import io.codesandbox.engine.Inspector;
import io.codesandbox.engine.PodDifference;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Prints the findings: as lines while they come, or as one JSON object at the end. */
public final class Report {
    private final PrintStream out;
    private final boolean json;
    private final ObjectNode findings = JsonMapper.shared().createObjectNode();
    private final List<Check> checks = new ArrayList<>();
    private String heading = "";

    public Report(PrintStream out, boolean json) {
        this.out = out;
        this.json = json;
        findings.put("ok", false);
        List.of("places", "checks", "differences").forEach(findings::putArray);
    }

    void places(List<Inspector.Place> places) {
        for (Inspector.Place place : places) {
            findings.withArray("places").addPOJO(place);
            String address = place.address().isEmpty() ? "" : ", " + place.address();
            print("Looking for an engine", place.name() + address + ": " + place.outcome());
        }
    }

    /** {@code profile}: null for a check of the engine as a whole. */
    void add(@Nullable String profile, Check check) {
        checks.add(check);
        String status = check.status().name().toLowerCase(Locale.ROOT);
        findings.withArray("checks")
                .addObject()
                .put("profile", profile)
                .put("name", check.name())
                .put("status", status)
                .put("detail", check.detail())
                .put("remedy", check.remedy());
        String section = profile == null ? "Engine" : "Profile " + profile;
        String word = check.failed() ? "FAIL" : status.replace('_', ' ');
        print(section, "%-14s %s: %s".formatted(word, check.name(), check.detail()));
        if (check.remedy() != null) {
            print(section, " ".repeat(15) + check.remedy());
        }
    }

    void differences(Set<PodDifference> differences) {
        for (PodDifference difference : differences) {
            String name = difference.name().toLowerCase(Locale.ROOT);
            findings.withArray("differences").addObject().put("name", name).put("detail", difference.words());
            print("How this engine differs", name + ": " + difference.words());
        }
    }

    /** Returns the exit code. */
    public int finish() {
        long failed = count(Check.Status.FAIL);
        findings.put("ok", failed == 0);
        String totals = "%n%d passed, %d failed, %d not checkable on this runtime."
                .formatted(count(Check.Status.PASS), failed, count(Check.Status.NOT_CHECKABLE));
        out.println(json ? findings.toPrettyString() : totals);
        return failed == 0 ? 0 : 1;
    }

    private long count(Check.Status status) {
        return checks.stream().filter(check -> check.status() == status).count();
    }

    /** Control characters are blanked, since some of the text comes from an image. */
    private void print(String section, String line) {
        if (json) {
            return;
        }
        if (!section.equals(heading)) {
            out.println(heading.isEmpty() ? section : System.lineSeparator() + section);
            heading = section;
        }
        out.println("  " + line.replaceAll("\\p{Cc}", " "));
    }
}
