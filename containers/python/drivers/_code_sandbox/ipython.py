"""IPython's shell, for its magics. The drivers still run the code, show its values and report its errors."""

from __future__ import annotations

import builtins
import subprocess
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from _code_sandbox import display as sandbox_display
from _code_sandbox import session as sandbox_session
from _code_sandbox.evaluation import evaluate

# These run their body as Python.
CODE_MAGICS = ("time", "timeit", "capture", "prun")


class Shell(InteractiveShell):  # type: ignore[misc]
    def init_builtins(self) -> None:
        super().init_builtins()
        setattr(builtins, "display", sandbox_display.display)

    def init_virtualenv(self) -> None:
        """sys.path stays as it is."""

    def system(self, command: str) -> None:
        """IPython's own needs a terminal, or swallows an interrupt."""
        code = subprocess.call(["bash", "-c", self.var_expand(command, depth=1)])
        if code:
            print(f"The command ended with exit code {code}.", file=sys.stderr)

    def showtraceback(self, *_: object, **__: object) -> None:
        """A magic calls this for an error in the code that it runs, which must fail the cell."""
        raise

    def transform_cell(self, raw_cell: str) -> str:
        """Keeps the leading blank lines, and so the line numbers."""
        code = raw_cell.lstrip("\n")
        return "\n" * (len(raw_cell) - len(code)) + str(super().transform_cell(code))

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in CODE_MAGICS:
            cell = "\n" * sys._getframe(1).f_lineno + cell
        with self.builtin_trap:
            return super().run_cell_magic(magic_name, line, cell)

    def run_cell(self, raw_cell: str, *_: object, **__: object) -> None:
        sandbox_display.show_value(evaluate(raw_cell, "<magic's body>", self.user_ns))


def start() -> Any:
    main = sys.modules["__main__"]
    before = dict(vars(main))
    settings = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor"}})
    started = Shell.instance(user_module=main, config=settings)
    variables = vars(main)
    for name in ("_", "__", "___", "exit", "quit", "open"):  # Python's own stay in force
        variables.pop(name, None)
    variables.update(before)
    sandbox_session.tool_variables.update((name, variables[name]) for name in variables.keys() - before.keys())
    started.user_ns_hidden = dict(sandbox_session.tool_variables)
    sandbox_session.before_cell.append(lambda: started.events.trigger("pre_run_cell", None))
    sandbox_session.after_cell.append(lambda: started.events.trigger("post_execute"))
    return started


shell = start()
