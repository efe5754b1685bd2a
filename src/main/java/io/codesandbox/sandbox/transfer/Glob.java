package io.codesandbox.sandbox.transfer;

import io.codesandbox.model.ErrorCode;
import io.codesandbox.model.SandboxException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A pattern for paths, read as .gitignore reads one: without a slash it is for a name at any depth. It also takes
 * {@code {a,b}}. The JDK's globs become regular expressions, which a few stars can keep busy for years.
 */
public final class Glob {
    private static final int MAX_CHARS = 512;
    private static final int MAX_ALTERNATIVES = 32;
    private static final String ANY_FOLDERS = "**";
    private static final Pattern INNERMOST_BRACES = Pattern.compile("\\{([^{}]*)}");
    private static final Pattern TOKEN = Pattern.compile("\\[[!^]?+[^\\]]++]|.", Pattern.DOTALL);

    /** Stands for one character or one name, or with {@code many} for any number of them. */
    private record Part<T>(boolean many, Predicate<T> takes) {}

    private final List<List<Part<String>>> alternatives;

    private Glob(List<List<Part<String>>> alternatives) {
        this.alternatives = alternatives;
    }

    /** {@code field}: for errors. */
    public static Glob of(String text, String field) {
        if (text.isEmpty() || text.length() > MAX_CHARS) {
            throw new SandboxException(
                    ErrorCode.INVALID_REQUEST, field + " must have 1 to " + MAX_CHARS + " characters.");
        }
        List<List<Part<String>>> alternatives = new ArrayList<>();
        Deque<String> pending = new ArrayDeque<>(List.of(text.replace('\\', '/')));
        while (!pending.isEmpty()) {
            String next = pending.pop();
            Matcher braces = INNERMOST_BRACES.matcher(next);
            if (braces.find()) {
                for (String choice : braces.group(1).split(",", -1)) {
                    pending.push(next.substring(0, braces.start()) + choice + next.substring(braces.end()));
                }
            } else {
                alternatives.add(pathParts(next));
            }
            if (alternatives.size() + pending.size() > MAX_ALTERNATIVES) {
                throw new SandboxException(
                        ErrorCode.INVALID_REQUEST,
                        field + " has more than " + MAX_ALTERNATIVES + " alternatives in braces.");
            }
        }
        return new Glob(alternatives);
    }

    private static List<Part<String>> pathParts(String text) {
        List<Part<String>> parts = new ArrayList<>();
        int slash = text.indexOf('/');
        if (slash < 0 || slash == text.length() - 1) {
            parts.add(new Part<>(true, name -> true));
        }
        for (String segment : text.split("/", -1)) {
            if (!segment.isEmpty() && !segment.equals(".")) {
                parts.add(new Part<>(segment.equals(ANY_FOLDERS), namePattern(segment)));
            }
        }
        return parts;
    }

    /** A plain name, *end and start* have fast paths, since an import tries dozens of patterns on each name. */
    private static Predicate<String> namePattern(String segment) {
        if (segment.matches("[^*?\\[]*")) {
            return segment::equals;
        }
        if (segment.matches("\\*[^*?\\[]*")) {
            String end = segment.substring(1);
            return name -> name.endsWith(end);
        }
        if (segment.matches("[^*?\\[]*\\*")) {
            String start = segment.substring(0, segment.length() - 1);
            return name -> name.startsWith(start);
        }
        List<Part<Integer>> parts = TOKEN.matcher(segment)
                .results()
                .map(token -> characterPart(token.group()))
                .toList();
        return name -> match(parts, name.codePoints().boxed().toList());
    }

    private static Part<Integer> characterPart(String token) {
        int[] chars = token.codePoints().toArray();
        if (chars.length == 1) {
            return new Part<>(chars[0] == '*', found -> chars[0] == '?' || chars[0] == found);
        }
        boolean negated = chars[1] == '!' || chars[1] == '^';
        return new Part<>(false, found -> {
            for (int i = negated ? 2 : 1; i < chars.length - 1; i++) {
                int low = chars[i];
                if (chars[i + 1] == '-' && i + 3 < chars.length) {
                    i += 2;
                }
                if (found >= low && found <= chars[i]) {
                    return !negated;
                }
            }
            return negated;
        });
    }

    public boolean matches(List<String> names) {
        for (List<Part<String>> parts : alternatives) {
            if ((names.isEmpty() || mayEndWith(parts, names.get(names.size() - 1))) && match(parts, names)) {
                return true;
            }
        }
        return false;
    }

    /** A quick test that rules out most paths by their last name. */
    boolean mayEndWith(String name) {
        for (List<Part<String>> parts : alternatives) {
            if (mayEndWith(parts, name)) {
                return true;
            }
        }
        return false;
    }

    private static boolean mayEndWith(List<Part<String>> parts, String name) {
        if (parts.isEmpty()) {
            return true;
        }
        Part<String> last = parts.get(parts.size() - 1);
        return last.many() || last.takes().test(name);
    }

    /** On a mismatch only the last star takes one more, which is enough, and bounds the work by the two lengths' product. */
    private static <T> boolean match(List<Part<T>> parts, List<T> items) {
        int part = 0;
        int item = 0;
        int afterStar = -1;
        int starEnd = 0;
        while (item < items.size()) {
            if (part < parts.size() && parts.get(part).many()) {
                afterStar = ++part;
                starEnd = item;
            } else if (part < parts.size() && parts.get(part).takes().test(items.get(item))) {
                part++;
                item++;
            } else if (afterStar >= 0) {
                part = afterStar;
                item = ++starEnd;
            } else {
                return false;
            }
        }
        while (part < parts.size() && parts.get(part).many()) {
            part++;
        }
        return part == parts.size();
    }
}
