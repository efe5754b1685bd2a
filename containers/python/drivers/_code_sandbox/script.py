"""Runs a one-shot run's code as the main script."""

from __future__ import annotations

import sys

from _code_sandbox import display, session, settings
from _code_sandbox.evaluation import compile_code, evaluate
from _code_sandbox.imports.redirect import machinery
from _code_sandbox.tracebacks import hide_driver_frames

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from _code_sandbox.figures import Figures

INTERRUPTED_EXIT_CODE = 130


def read_source(path: str) -> str:
    with open(path, "rb") as file:
        text = file.read().decode()
    return text[1:] if text.startswith("\ufeff") else text


def run(path: str, figures: Figures) -> None:
    session.become_main()
    variables = vars(session.main)
    variables.update(__file__=path, __cached__=None, __loader__=machinery.SourceFileLoader("__main__", path))
    try:
        value = evaluate(compile_code(read_source(path), path), variables)
        if settings.RICH_VALUES:
            display.show_last_value(value)
        elif value is not None:
            figures.report_unshown_value()
        return
    except SystemExit:
        raise
    except BaseException as error:
        failure = error
    hide_driver_frames(failure)
    sys.last_type, sys.last_value, sys.last_traceback = type(failure), failure, failure.__traceback__
    if sys.version_info >= (3, 12):
        setattr(sys, "last_exc", failure)
    sys.excepthook(type(failure), failure, failure.__traceback__)
    sys.exit(INTERRUPTED_EXIT_CODE if type(failure) is KeyboardInterrupt else 1)
