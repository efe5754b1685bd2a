package io.codesandbox.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Writes a program about what a driver can get wrong: each kind of declaration, closures that share variables across
 * cells, hoisting, strict mode, {@code this}, imports, the order of callbacks and the ways to end.
 */
final class JavaScriptGenerator {
    private static final int CELLS = 5;
    private static final int STATEMENTS_PER_CELL = 14;

    /** Node's own globals, and names that libraries look for. */
    private static final List<String> TELLING_NAMES =
            List.of("fetch", "Event", "performance", "window", "name", "crypto", "Number", "self");

    private static final String COUNTER = """
            export let ticks = 0;
            export function tick() { return [++ticks, typeof this, typeof window, typeof fetch].join() }
            """;

    private final Random random;
    private final boolean module;
    private final boolean importsCounter;
    private final boolean strict;
    private final String semicolon;
    private final List<String> unusedNames = new ArrayList<>(TELLING_NAMES);
    private final List<String> values = new ArrayList<>();
    private final List<String> vars = new ArrayList<>();
    private final List<String> functions = new ArrayList<>();
    /** Called by a function, and declared only in a later cell. */
    private final List<String> promised = new ArrayList<>();

    private int names;

    JavaScriptGenerator(Random random) {
        this.random = random;
        this.module = random.nextBoolean();
        this.importsCounter = module && random.nextBoolean();
        this.strict = module || random.nextBoolean();
        this.semicolon = random.nextBoolean() ? ";" : "";
    }

    Program program(String name) {
        List<String> cells = new ArrayList<>();
        for (int cell = 0; cell < CELLS; cell++) {
            // Each cell is strict or not by its own text.
            List<String> lines = new ArrayList<>(List.of(module ? "export {};" : strict ? "'use strict';" : ""));
            if (cell == 0) {
                lines.add(opening());
            }
            lines.addAll(keepPromises());
            for (int i = 0; i < STATEMENTS_PER_CELL; i++) {
                lines.add(statement() + semicolon);
            }
            lines.add("show(() => [%s]);".formatted(String.join(", ", values)));
            cells.add(String.join("\n", lines) + "\n");
        }
        return new Program(
                name,
                module ? "main.mjs" : "main.cjs",
                String.join("// %%\n", cells) + ending(),
                importsCounter ? Map.of("counter.mjs", COUNTER) : Map.of());
    }

    private String opening() {
        values.add("first");
        vars.add("first");
        functions.add("same");
        if (importsCounter) {
            values.add("ticks");
            functions.add("tick");
        }
        return (module ? "import fs from 'node:fs';\n" : "const fs = require('node:fs');\n")
                + (importsCounter ? "import { ticks, tick } from './counter.mjs';\n" : "")
                + """
                function show(action) {
                  try { console.log(JSON.stringify(action())) } catch (error) { console.log(error.name, error.message) }
                }
                var first = 1;
                const same = (x) => x;""";
    }

    private List<String> keepPromises() {
        List<String> lines = new ArrayList<>();
        for (String callee : promised) {
            lines.add("function %s() { return [typeof this, %s].join() }".formatted(callee, value()));
            functions.add(callee + "Caller");
        }
        promised.clear();
        return lines;
    }

    private String statement() {
        return oneOf(
                this::variable,
                this::variable,
                this::function,
                this::function,
                () -> "show(() => %s)".formatted(expression()),
                () -> "show(() => %s(%s))".formatted(pick(functions), value()),
                () -> "show(() => %s)".formatted(assignment()),
                () -> "try { %s } catch (error) { console.log(error.message) }".formatted(assignment()),
                () -> "var %s = %s".formatted(pick(vars), expression()),
                () -> "for (var %s of [1, 2]) show(() => %s(1))".formatted(pick(vars), pick(functions)),
                () -> "{ let %s = 'inner'; show(() => %1$s += %s) }".formatted(pick(values), value()),
                () -> "show(() => [typeof globalThis.%s, (0, eval)('typeof %1$s')])".formatted(pick(values)),
                () -> "show(() => Object.freeze([1])[0] = %s)".formatted(value()),
                () -> "fs.appendFileSync('log.txt', `${%s}\\n`)".formatted(expression()),
                this::useBeforeDeclaration,
                () -> module ? awaiting() : "show(() => this === module.exports)");
    }

    private String variable() {
        String initial = expression();
        String name = newName();
        String keyword = pick(List.of("let", "const", "var"));
        values.add(name);
        if (keyword.equals("var")) {
            vars.add(name);
        }
        String form = pick(List.of("%s %s = %s", "%s [%s = 0] = [%s]", "%s { a: %s } = { a: %s }"));
        return (module && random.nextInt(4) == 0 ? "export " : "") + form.formatted(keyword, name, initial);
    }

    private String function() {
        String name = "f" + ++names;
        if (random.nextInt(5) == 0) {
            promised.add(name);
            return "const %sCaller = () => %1$s()".formatted(name);
        }
        String body = oneOf(
                () -> "try { return %s } catch (error) { return error.message }".formatted(assignment()),
                () -> "return " + expression(),
                () -> "return typeof this");
        functions.add(name);
        return pick(List.of(
                        "function %s(x) { %s }",
                        "const %s = function (x) { %s }",
                        "let %s = function (x) { %s }; %1$s = same(%1$s)",
                        "class C%s { static run(x) { %s } }\nvar %1$s = C%1$s.run"))
                .formatted(name, body);
    }

    private String useBeforeDeclaration() {
        String name = "early" + ++names;
        return "show(() => typeof %s)\n".formatted(name)
                + pick(List.of("let %s", "const %s = 1", "var %s = 1", "function %s() {}", "class %s {}"))
                        .formatted(name);
    }

    private String awaiting() {
        return "process.nextTick(() => show(() => %s)); console.log(await %s); await new Promise(setImmediate)"
                .formatted(value(), value());
    }

    private String assignment() {
        String name = pick(values);
        return oneOf(
                () -> name + "++",
                () -> "%s = %s".formatted(name, expression()),
                () -> "[%s] = [%s]".formatted(name, value()));
    }

    /** Kept short, since strings would otherwise double with each step. */
    private String expression() {
        return oneOf(
                this::value,
                () -> "Math.round(%s %s %s) %% 1000".formatted(value(), pick(List.of("-", "*", "|", "^")), value()),
                () -> "`${%s}${%s}`.slice(-6)".formatted(value(), value()),
                () -> "%s(%s)".formatted(pick(functions), value()));
    }

    private String value() {
        return random.nextInt(4) == 0 ? Integer.toString(random.nextInt(100)) : pick(values);
    }

    private String ending() {
        return pick(List.of(
                "",
                "process.exitCode = 3;\n",
                "process.exit(5);\n",
                "throw new RangeError(`${first}`);\n",
                "first.is.not.there;\n",
                "void Promise.reject(new TypeError('nobody handles this'));\n",
                "setTimeout(() => show(() => first), 5);\nprocess.stdout.write('no line end');\n"));
    }

    private String newName() {
        boolean telling = !unusedNames.isEmpty() && random.nextInt(4) == 0;
        return telling ? unusedNames.remove(random.nextInt(unusedNames.size())) : "v" + ++names;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    private String oneOf(Supplier<String>... choices) {
        return choices[random.nextInt(choices.length)].get();
    }
}
