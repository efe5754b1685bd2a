package io.codesandbox.doctor;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What containers/native/probe.c printed: a fact to a line, as a name and a value. */
final class ProbeOutput {
    /** {@code options}: ro or rw, and any of nosuid, nodev and noexec. */
    record Mount(String type, boolean writable, long bytes, List<String> options, String place) {}

    private final List<String> lines;

    ProbeOutput(String output) {
        this.lines = output.lines().toList();
    }

    List<String> all(String name) {
        return after(name + " ", lines);
    }

    private static List<String> after(String start, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(start))
                .map(line -> line.substring(start.length()).strip())
                .toList();
    }

    /** The first value of that name, or empty. */
    String first(String name) {
        return all(name).stream().findFirst().orElse("");
    }

    /** A field of /proc/self/status, or empty. */
    String status(String field) {
        return after(field + ":", all("status")).stream().findFirst().orElse("");
    }

    /** The last mount at each place, which hides the earlier ones. */
    Map<String, Mount> mounts() {
        Map<String, Mount> mounts = new TreeMap<>();
        for (String line : all("mount")) {
            String[] fields = line.split(" ", 5);
            if (fields.length == 5 && fields[2].matches("\\d{1,18}")) {
                List<String> options = List.of(fields[3].split(",", -1));
                long bytes = Long.parseLong(fields[2]);
                mounts.put(fields[4], new Mount(fields[0], fields[1].equals("1"), bytes, options, fields[4]));
            }
        }
        return mounts;
    }

    /** Recognises gVisor by the fixed build date that its kernel reports. */
    boolean isGvisor() {
        return first("kernel").contains("Sun Jan 10 15:06:54 PST 2016");
    }
}
