"""Runs a one-shot run's code, whose file is the first argument, as the main script."""

from __future__ import annotations

import builtins
import os
import sys

from _code_sandbox import display as sandbox_display
from _code_sandbox.evaluation import evaluate, hide_driver_frames, put_drivers_last
from _code_sandbox.figures import Figures
from _code_sandbox.libraries import LENIENT
from _code_sandbox.preload import CODE_FD, SNIPPET_TURN, TURNS_FD, preload


def run() -> None:
    put_drivers_last()
    figures = Figures()
    sandbox_display.install(figures)
    if preload():
        turn = os.read(TURNS_FD, 1)
        if turn != SNIPPET_TURN:  # the spare has become a session
            from _code_sandbox import notebook as sandbox_notebook

            sandbox_notebook.take_over(figures, turn)
            return
        os.close(TURNS_FD)
        os.close(CODE_FD)
    del sys.argv[0]
    path = sys.argv[0]
    with open(path, encoding="utf-8-sig") as file:
        source = file.read()
    main = sys.modules["__main__"] = type(sys)("__main__")
    vars(main).update(__file__=path, __cached__=None, __builtins__=builtins)
    try:
        value = evaluate(source, path, vars(main))
        if LENIENT:
            sandbox_display.show_value(value)
        elif value is not None:
            figures.report_unshown_value()
        return
    except SystemExit:
        raise
    except BaseException as error:
        failure = error
    hide_driver_frames(failure)
    sys.excepthook(type(failure), failure, failure.__traceback__)
    sys.exit(1)
