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

    private static final String TOO_LONG = "is longer than " + MAX_BYTES + " bytes. Use a shorter path.";
    /** A text past this is refused without the copies that a search for '..' makes. */
    private static final int MAX_SEARCHED_CHARS = 64 * Sizes.KIB;

    private static final String OUTSIDE = "is outside the workspace. Give a path below /workspace, such as src/a.js.";

    private static final int MAX_COMPONENT_BYTES = 255;
    private static final int MAX_QUOTED_CHARS = 200;
    private static final Pattern WORKSPACE = Pattern.compile("/workspace(?:/|\\z)");
    private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:/");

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

    /** A path below the root, by the strict rules. */
    public static WorkspacePath of(String text, String field) {
        return PathRules.STRICT.file(text, field);
    }

    static WorkspacePath parse(String text, String field, PathRules rules, boolean mayBeRoot) {
        if (text.length() > MAX_SEARCHED_CHARS) {
            throw new SandboxException(ErrorCode.INVALID_PATH, field + " " + TOO_LONG);
        }
        String slashed = text.replace('\\', '/');
        boolean lenient = rules == PathRules.LENIENT;
        WorkspacePath path = new WorkspacePath(lenient ? respell(slashed) : slashed, field, rules, false);
        path.refuseParent(text);
        if (lenient && DRIVE.matcher(slashed).lookingAt()) {
            throw path.refusal(ErrorCode.INVALID_PATH, OUTSIDE);
        }
        return mayBeRoot && path.value.equals(".") ? new WorkspacePath("", field, rules, false) : path.checked();
    }

    /** The strict spelling. A path that is absolute and not in the workspace stays as it is, to be refused. */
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
            throw child.refusal(ErrorCode.INVALID_PATH, "has a backslash in its name. Rename it.");
        }
        child.refuseParent(relative);
        return child.checked();
    }

    /** The text of a path below this one, unchecked. */
    public String below(String relative) {
        return value.isEmpty() ? relative : value + "/" + relative;
    }

    /** The same path, once it has been seen to exist. Errors about it name it. */
    public WorkspacePath asFound() {
        return new WorkspacePath(value, field, rules, !value.isEmpty());
    }

    private void refuseParent(String text) {
        if (PARENT.matcher(text.contains("%") ? unescape(unescape(text)) : text).find()) {
            throw refusal(
                    ErrorCode.PATH_TRAVERSAL,
                    "has a '..' component. Give a path inside the workspace, such as src/a.js.");
        }
    }

    private WorkspacePath checked() {
        String fault = fault();
        if (fault != null) {
            throw refusal(ErrorCode.INVALID_PATH, fault);
        }
        return this;
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    private @Nullable String fault() {
        if (Utf8.size(value) > MAX_BYTES) {
            return TOO_LONG;
        }
        if (value.isEmpty() || value.equals(".")) {
            return "names no file. Give a path below the workspace, such as src/a.js.";
        }
        boolean strict = rules == PathRules.STRICT;
        if (value.startsWith("/")) {
            return !strict ? OUTSIDE : "is absolute. Write it relative to the workspace: a.js, not /workspace/a.js.";
        }
        if ((strict && value.contains(":")) || value.contains("\0")) {
            return strict ? "holds ':' or NUL. Use a relative path without them, such as src/a.js." : "holds NUL.";
        }
        List<String> components = components();
        if (components.size() > MAX_DEPTH) {
            return "is more than " + MAX_DEPTH + " levels deep. Use fewer folders.";
        }
        for (String component : components) {
            if (component.equals(".")) {
                return "has a '.' component. Leave it out: a.js, not ./a.js.";
            }
            if (component.isEmpty()) {
                return "has an empty component. Remove the doubled or trailing slash.";
            }
            if (Utf8.size(component) > MAX_COMPONENT_BYTES) {
                return "has a name longer than " + MAX_COMPONENT_BYTES + " bytes. Use a shorter name.";
            }
            if (strict && isWindowsDevice(component)) {
                return "uses a Windows device name (con, prn, aux, nul, com1-9, lpt1-9). Choose another name.";
            }
        }
        return null;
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
    public SandboxException refusal(ErrorCode code, String predicate) {
        return SandboxException.about(this, code, subject() + " " + predicate);
    }

    private String subject() {
        return found ? "'" + printable(value) + "' in " + field : field;
    }

    /** Whether the refusal is one of this path's, or of a child's. */
    public boolean isSubjectOf(SandboxException refusal) {
        return refusal.subject().filter(path -> path.field.equals(field)).isPresent();
    }

    /** What one of the refusals of this path, or of a child, says is wrong with it, without the advice. */
    public String faultIn(SandboxException refusal) {
        int start = refusal.subject().map(path -> path.subject().length() + 1).orElse(0);
        return refusal.getMessage().substring(start).replaceFirst("\\.( .*)?$", "");
    }

    /** A name from a disk as a message may show it: short, and without characters that hide or move text. */
    public static String printable(String path) {
        String shown = path.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cf}&&[^\\u200C\\u200D]]", "\uFFFD");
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
