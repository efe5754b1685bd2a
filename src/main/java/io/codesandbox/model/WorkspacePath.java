package io.codesandbox.model;

import io.codesandbox.support.Sizes;
import io.codesandbox.support.Utf8;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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

    private static final int MAX_COMPONENT_BYTES = 255;
    private static final String INSIDE = "An entry inside ";

    private static final Pattern ESCAPE = Pattern.compile("%([0-7][0-9a-fA-F])");
    private static final Pattern PARENT = Pattern.compile("(?:\\A|[/\\\\])\\.\\.(?:\\z|[/\\\\])");
    private static final Pattern DEVICE = Pattern.compile(
            "(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\\..*)?", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private final String value;
    private final String field;

    private WorkspacePath(String value, String field) {
        this.value = value;
        this.field = field;
    }

    /** A path below the root. */
    public static WorkspacePath of(String text, String field) {
        if (text.length() > MAX_SEARCHED_CHARS) {
            throw new SandboxException(ErrorCode.INVALID_PATH, field + " " + TOO_LONG);
        }
        if (PARENT.matcher(unescape(unescape(text))).find()) {
            throw new SandboxException(
                    ErrorCode.PATH_TRAVERSAL,
                    field + " has a '..' component. Give a path inside the workspace, such as src/a.js.");
        }
        WorkspacePath path = new WorkspacePath(text.replace('\\', '/'), field);
        String fault = path.fault();
        if (fault != null) {
            throw path.refusal(ErrorCode.INVALID_PATH, fault);
        }
        return path;
    }

    /** A path below the root, or "." for the root itself. */
    public static WorkspacePath orRoot(String text, String field) {
        return text.equals(".") ? new WorkspacePath("", field) : of(text, field);
    }

    /** What was found below this folder. Errors about it name this path's field. */
    public WorkspacePath child(String relative) {
        String childField = field.startsWith(INSIDE) ? field : INSIDE + field;
        if (relative.contains("\\")) {
            throw new SandboxException(ErrorCode.INVALID_PATH, childField + " has a backslash in its name. Rename it.");
        }
        return of(value.isEmpty() ? relative : value + "/" + relative, childField);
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
        if (value.startsWith("/")) {
            return "is absolute. Write it relative to the workspace: a.js, not /workspace/a.js.";
        }
        if (value.contains(":") || value.contains("\0")) {
            return "holds ':' or NUL. Use a relative path without them, such as src/a.js.";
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
            if (DEVICE.matcher(component).matches()) {
                return "uses a Windows device name (con, prn, aux, nul, com1-9, lpt1-9). Choose another name.";
            }
        }
        return null;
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
        List<String> components = components();
        return IntStream.rangeClosed(1, components.size())
                .mapToObj(count -> String.join("/", components.subList(0, count)))
                .toList();
    }

    /** An error about this path, which names its field and not its text. */
    public SandboxException refusal(ErrorCode code, String predicate) {
        return new SandboxException(code, field + " " + predicate);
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
