package io.codesandbox.differential;

import java.util.regex.Pattern;

/** What the suite must know of a language. */
enum Interpreter {
    PYTHON(
            "python",
            "python",
            "run_python",
            "run_python_code",
            "import os; os._exit(0)",
            // The first line after the frames of the last traceback, which for a group has a margin.
            "(?ms).*^(?:  \\| )?  File [^\\n]*\\n(?:(?:  \\| )?  (?!\\|)[^\\n]*\\n)*+(?:  \\| )?([^\\n]*)",
            "2GB"),
    JAVASCRIPT(
            "javascript",
            "node",
            "run_javascript",
            "run_js_code",
            "process.reallyExit(0)",
            "(?m)^(?:Uncaught )?(\\[?\\w*(?:Error|Exception)(?: \\[\\w+])?: .*)",
            // With so little, a spare does not spend seconds on loading Python's libraries.
            "500MB");

    /** Its folder in the corpus. */
    final String id;

    final String program;
    final String fileTool;
    final String codeTool;
    /** A cell that ends the live interpreter, so that the next starts a new one. */
    final String exitCell;
    /** Finds the type and message of an uncaught exception in stderr. */
    final Pattern exception;
    /** Of each sandbox. */
    final String memory;

    Interpreter(
            String id,
            String program,
            String fileTool,
            String codeTool,
            String exitCell,
            String exception,
            String memory) {
        this.id = id;
        this.program = program;
        this.fileTool = fileTool;
        this.codeTool = codeTool;
        this.exitCell = exitCell;
        this.exception = Pattern.compile(exception);
        this.memory = memory;
    }
}
