package io.codesandbox.model;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A checked path below the workspace, which remembers the request field it came from so that errors can name it. */
public final class WorkspacePath implements Comparable<WorkspacePath> {
    public static final int MAX_BYTES = 512;
    public static final int MAX_DEPTH = 20;
    /** Of all the paths that one listing or transfer holds. */
    public static final int MAX_CHARS_PER_CALL = 16 * Sizes.MIB;

    /** A text past this is refused without the copies that a search for '..' makes. */
    private static final int MAX_SEARCHED_CHARS = 64 * Sizes.KIB;

    private static final int MAX_COMPONENT_BYTES = 255;
    private static final int MAX_QUOTED_CHARS = 200;
    private static final Pattern WORKSPACE = Pattern.compile("/workspace(?:/|\\z)");
    private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:/");

    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cf}&&[^\\u200C\\u200D]]");
    private static final Pattern ESCAPE = Pattern.compile("%([0-7][0-9a-fA-F])");
    private static final Pattern PARENT = Pattern.compile("(?:\\A|[/\\\\])\\.\\.(?:\\z|[/\\\\])");
    private static final Pattern DEVICE = Pattern.compile(
            "(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\\..*)?", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private final String value;
    private final String field;
    private final PathRules rules;
    /** Whether it was found on a disk, so that errors may quote it. What was only submitted is never quoted. */
    private final boolean found;

    private WorkspacePath(String value, String field, PathRules rules, boolean found) {
        this.value = value;
        this.field = field;
        this.rules = rules;
        this.found = found;
    }

    /** A path below the root, in its canonical spelling. */
    public static WorkspacePath of(String text, String field) {
        return PathRules.CANONICAL.file(text, field);
    }

    static WorkspacePath parse(String text, String field, PathRules rules, boolean mayBeRoot) {
        if (text.length() > MAX_SEARCHED_CHARS) {
            throw new WorkspacePath("", field, rules, false).tooLong();
        }
        String slashed = text.replace('\\', '/');
        boolean anySpelling = rules == PathRules.ANY_SPELLING;
        WorkspacePath path = new WorkspacePath(anySpelling ? respell(slashed) : slashed, field, rules, false);
        path.refuseParent(text);
        if (anySpelling && DRIVE.matcher(slashed).lookingAt()) {
            throw path.outside();
        }
        return mayBeRoot && path.value.equals(".") ? new WorkspacePath("", field, rules, false) : path.checked(0);
    }

    /** The canonical spelling. A path that is absolute and not in the workspace stays as it is, to be refused. */
    private static String respell(String text) {
        Matcher prefix = WORKSPACE.matcher(text);
        boolean inWorkspace = prefix.lookingAt();
        if (!inWorkspace && text.startsWith("/")) {
            return text;
        }
        String relative = Arrays.stream(
                        text.substring(inWorkspace ? prefix.end() : 0).split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .collect(Collectors.joining("/"));
        return relative.isEmpty() ? "." : relative;
    }

    /** What was found below this folder. Errors about it name it, and this path's field. */
    public WorkspacePath child(String relative) {
        WorkspacePath child = new WorkspacePath(below(relative), field, rules, true);
        if (relative.contains("\\")) {
            throw child.refusal(ErrorCode.INVALID_PATH, "has a backslash in its name", "Rename it.");
        }
        child.refuseParent(relative);
        return child.checked(child.value.length() - relative.length());
    }

    /** The text of a path below this one, unchecked. */
    public String below(String relative) {
        return value.isEmpty() ? relative : value + "/" + relative;
    }

    /** Whether the other path is this one, or lies below it. */
    public boolean holds(String other) {
        return (other + "/").startsWith(below(""));
    }

    /** Of a path with forward slashes. It is empty for a name at the top. */
    public static String parentOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** The last component of a path with forward slashes. */
    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The same path, once it has been seen to exist. Errors about it name it. */
    public WorkspacePath asFound() {
        return new WorkspacePath(value, field, rules, !value.isEmpty());
    }

    private void refuseParent(String text) {
        String plain = text.contains("%") ? unescape(unescape(text)) : text;
        if (plain.contains("..") && PARENT.matcher(plain).find()) {
            throw refusal(
                    ErrorCode.PATH_TRAVERSAL,
                    "has a '..' component",
                    "Give a path inside the workspace, such as src/a.js.");
        }
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    /** {@code start}: where the names begin that have not been checked before. */
    private WorkspacePath checked(int start) {
        if (Utf8.size(value) > MAX_BYTES) {
            throw tooLong();
        }
        if (value.isEmpty() || value.equals(".")) {
            throw invalid("names no file", "Give a path below the workspace, such as src/a.js.");
        }
        boolean canonical = rules == PathRules.CANONICAL;
        if (value.startsWith("/")) {
            throw canonical
                    ? invalid("is absolute", "Write it relative to the workspace: a.js, not /workspace/a.js.")
                    : outside();
        }
        if ((canonical && value.contains(":")) || value.contains("\0")) {
            throw canonical
                    ? invalid("holds ':' or NUL", "Use a relative path without them, such as src/a.js.")
                    : invalid("holds NUL", "");
        }
        if (depth() > MAX_DEPTH) {
            throw invalid("is more than " + MAX_DEPTH + " levels deep", "Use fewer folders.");
        }
        for (String component : value.substring(start).split("/", -1)) {
            if (component.equals(".")) {
                throw invalid("has a '.' component", "Leave it out: a.js, not ./a.js.");
            }
            if (component.isEmpty()) {
                throw invalid("has an empty component", "Remove the doubled or trailing slash.");
            }
            if (Utf8.size(component) > MAX_COMPONENT_BYTES) {
                throw invalid("has a name longer than " + MAX_COMPONENT_BYTES + " bytes", "Use a shorter name.");
            }
            if (canonical && isWindowsDevice(component)) {
                throw invalid(
                        "uses a Windows device name (con, prn, aux, nul, com1-9, lpt1-9)", "Choose another name.");
            }
        }
        return this;
    }

    private int depth() {
        int depth = 1;
        for (int slash = value.indexOf('/'); slash >= 0; slash = value.indexOf('/', slash + 1)) {
            depth++;
        }
        return depth;
    }

    private SandboxException invalid(String fault, String advice) {
        return refusal(ErrorCode.INVALID_PATH, fault, advice);
    }

    private SandboxException tooLong() {
        return invalid("is longer than " + MAX_BYTES + " bytes", "Use a shorter path.");
    }

    private SandboxException outside() {
        return invalid("is outside the workspace", "Give a path below /workspace, such as src/a.js.");
    }

    public static boolean isWindowsDevice(String name) {
        return DEVICE.matcher(name).matches();
    }

    /** With forward slashes; empty for the root. */
    public String value() {
        return value;
    }

    public List<String> components() {
        return List.of(value.split("/", -1));
    }

    /** The path's own ancestors and itself, shortest first. */
    public List<String> lineage() {
        List<String> lineage = new ArrayList<>();
        for (int slash = value.indexOf('/'); slash >= 0; slash = value.indexOf('/', slash + 1)) {
            lineage.add(value.substring(0, slash));
        }
        lineage.add(value);
        return lineage;
    }

    /** An error about this path, which names its field, and its text only if it was found. */
    public SandboxException refusal(ErrorCode code, String fault, String advice) {
        String subject = found ? "'" + printable(value) + "' in " + field : field;
        return SandboxException.about(this, code, fault, (subject + " " + fault + ". " + advice).stripTrailing());
    }

    public SandboxException refusal(ErrorCode code, String fault) {
        return refusal(code, fault, "");
    }

    /** Whether the refusal is one of this path's, or of a child's. */
    public boolean isSubjectOf(SandboxException refusal) {
        return refusal.subject().filter(path -> path.field.equals(field)).isPresent();
    }

    /** A name from a disk as a message may show it: short, and without characters that hide or move text. */
    public static String printable(String path) {
        String shown = UNPRINTABLE.matcher(path).replaceAll("\uFFFD");
        return shown.length() <= MAX_QUOTED_CHARS
                ? shown
                : Utf8.head(shown, (double) MAX_QUOTED_CHARS / shown.length()) + "...";
    }

    /** Its first component. */
    public WorkspacePath top() {
        int slash = value.indexOf('/');
        return slash < 0 ? this : new WorkspacePath(value.substring(0, slash), field, rules, true);
    }

    /** With an order, a hash map stays quick even if a program gives all its files names with one hash code. */
    @Override
    public int compareTo(WorkspacePath other) {
        return value.compareTo(other.value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WorkspacePath path && value.equals(path.value);
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return field;
    }
}
