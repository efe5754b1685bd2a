package io.codesandbox.faults;

import java.util.List;

/** What the soak says, in one language. {@code echo} prints its stdin and its argument, and exits with 3. */
record Phrases(
        String profile,
        String codeTool,
        String fileTool,
        String file,
        String print,
        String spin,
        String echo,
        String save) {
    static final List<Phrases> ALL = List.of(
            new Phrases(
                    "javascript-offline",
                    "run_js_code",
                    "run_javascript",
                    "main.cjs",
                    "console.log(%s)",
                    "for (;;);",
                    "console.log(require('fs').readFileSync(0, 'utf8') + process.argv[2]); process.exitCode = 3",
                    "require('fs').writeFileSync('/workspace/%s', '%s')"),
            new Phrases(
                    "python-offline",
                    "run_python_code",
                    "run_python",
                    "main.py",
                    "print(%s)",
                    "while True: pass",
                    "import sys; print(sys.stdin.read() + sys.argv[1]); sys.exit(3)",
                    "import pathlib; pathlib.Path('/workspace/%s').write_text('%s')"));
}
