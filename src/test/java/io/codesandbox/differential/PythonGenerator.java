package io.codesandbox.differential;

import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes Python programs that lean on what a driver could disturb: state that must last from cell to cell, strings that
 * look like notebook syntax, streams, child processes, and the ways in which a program ends.
 */
final class PythonGenerator {
    private static final int STATEMENTS = 60;
    private static final int MOST_DEPTH = 3;

    private static final String START = """
            import asyncio, contextlib, contextvars, dataclasses, decimal, inspect, io, os, pickle, random
            import sys, threading, warnings
            a, b, c = 1, 2, 3
            mode = contextvars.ContextVar("mode", default=0)
            random.seed(7)
            def f(x): return x + a
            print("start")
            """;

    /** In these templates, $N stands for a number, $S for a string and $V for a variable. */
    private static final List<String> NUMBERS = List.of(
            "$V",
            "($N + $N)",
            "($N * $N % 1009)",
            "($N\n% 7)",
            "($N\n!= $N)",
            "f($N)",
            "len($S)",
            "sum(x * $V for x in range(4))",
            "(lambda y=$N: y - $V)()",
            "random.randrange(100)",
            "mode.get()");

    private static final List<String> LINES_IN_STRINGS = List.of(
            "", "   ", "\t", "  text ", "!ls", "%time 1", ">>> 1", "... 2", "```", "x?", "é春\f", "get_ipython().x");

    private static final List<String> STATEMENT_FORMS = List.of(
            "$V = $N",
            "$V += $N",
            "print($N, repr($S))",
            "print($N, end='')",
            "print(repr($S), file=sys.stderr)",
            "def f(x, k=$N):\n    return (x + k + $V) % 101",
            "def g():\n    global a\n    a = $N\n    return $S\nprint(repr(g()), repr(inspect.getsource(g)))",
            "@dataclasses.dataclass\nclass Point:\n    x: int = $N\nprint(pickle.loads(pickle.dumps(Point())), Point)",
            "decimal.getcontext().prec = 2 + $N % 9",
            "print(decimal.Decimal($N) / 7)",
            "token = mode.set($N)",
            "async def co():\n    await asyncio.sleep(0)\n    mode.set(-1)\n    return $N\nprint(asyncio.run(co()))",
            "thread = threading.Thread(target=print, args=[$N])\nthread.start()\nthread.join()",
            "with open('out.txt', 'a') as file:\n    file.write($S)",
            "with contextlib.redirect_stdout(io.StringIO()) as text:\n    print($N)\nprint(repr(text.getvalue()))",
            "sys.stdout.flush()\nprint(os.system(f'printf {abs($N)}; exit 2'))",
            "try:\n    print($N // ($N % 2))\nexcept ArithmeticError as error:\n    print(repr(error))",
            "with warnings.catch_warnings(record=True) as caught:\n    warnings.warn($S)\nprint(len(caught))",
            "print([(c := $V + n) for n in range(2)], sorted(k for k in globals() if k[0] != '_'))",
            "for n in range(2):\n    print(n, $N)");

    private static final List<String> ENDINGS = List.of(
            "done = True",
            "sys.exit($N % 5)",
            "sys.exit('a message')",
            "raise ValueError($N)",
            "raise ExceptionGroup('both', [KeyError($N), OSError()])",
            "sys.stdout.write(str($N))",
            "print('unfinished', end='')\n# differential: value 'last'\n'last'");

    private static final Pattern PLACE = Pattern.compile("\\$[NSV]");

    private final Random random;

    PythonGenerator(Random random) {
        this.random = random;
    }

    String program() {
        StringBuilder source = new StringBuilder(START);
        for (int i = 0; i < STATEMENTS; i++) {
            source.append(random.nextInt(6) == 0 ? "# %%\n" : "")
                    .append(fill(oneOf(STATEMENT_FORMS), 0))
                    .append('\n');
        }
        return source.append(fill(oneOf(ENDINGS), 0)).append('\n').toString();
    }

    private String fill(String template, int depth) {
        return PLACE.matcher(template)
                .replaceAll(place -> Matcher.quoteReplacement(
                        switch (place.group()) {
                            case "$N" -> number(depth);
                            case "$S" -> string();
                            default -> oneOf(List.of("a", "b", "c"));
                        }));
    }

    private String number(int depth) {
        return depth == MOST_DEPTH || random.nextInt(4) == 0
                ? Integer.toString(random.nextInt(50))
                : fill(oneOf(NUMBERS), depth + 1);
    }

    private String string() {
        return "\"\"\"%s\n%s\n%s\"\"\""
                .formatted(oneOf(LINES_IN_STRINGS), oneOf(LINES_IN_STRINGS), oneOf(LINES_IN_STRINGS));
    }

    private String oneOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
