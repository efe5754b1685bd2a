"""What every Python program in a sandbox gets. The server's hints look for the notes that are printed here."""

from __future__ import annotations

import builtins
import os
import sys

from _code_sandbox.imports.watcher import after_import

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from typing import Any

LENIENT = os.environ.pop("SANDBOX_LENIENT", None) is not None
MAX_FOLDERS_SEARCHED = 2000


def adapt_for_program() -> None:
    """For a file run or a command. The drivers of cells and one-shot runs go on to return figures."""
    after_import("matplotlib.pyplot", explain_show)
    sys.excepthook = report_uncaught
    if os.environ.pop("SANDBOX_FILE_RUN", None) is not None:
        setattr(builtins, "display", display)


def display(*values: object, **_: object) -> None:
    from _code_sandbox import display as sandbox_display

    sandbox_display.display(*values)


def explain_show(pyplot: Any) -> None:
    show = pyplot.show

    def show_and_explain(*arguments: object, **options: object) -> None:
        if pyplot.get_fignums():
            say_no_pictures()
        show(*arguments, **options)

    pyplot.show = show_and_explain


def say_no_pictures() -> None:
    print("Note: this kind of run cannot show pictures.", file=sys.stderr)


def report_uncaught(kind: type[BaseException], error: BaseException, frames: Any) -> None:
    from _code_sandbox.evaluation import hide_driver_frames

    hide_driver_frames(error)
    sys.__excepthook__(kind, error, error.__traceback__)
    locate_missing_module(error)


def locate_missing_module(error: BaseException) -> None:
    """Says so if a module that was not found is in the workspace after all."""
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    if not name or "." in name:
        return
    for count, (folder, folders, files) in enumerate(os.walk("/workspace")):
        package = os.path.join(folder, name)
        if name + ".py" in files or name in folders and any(file.endswith(".py") for file in os.listdir(package)):
            print(f"Note: {name} is in {folder}, which is not on sys.path.", file=sys.stderr)
            return
        if count == MAX_FOLDERS_SEARCHED:
            return
        folders[:] = sorted(one for one in folders if not one.startswith(".") and one != "node_modules")


def widen_tables(pandas: Any) -> None:
    pandas.set_option("display.max_columns", 50, "display.width", 250)


def guard_pools(module: Any) -> None:
    from _code_sandbox import pools as sandbox_pools

    sandbox_pools.guard(module)


after_import("multiprocessing.pool", guard_pools)
if LENIENT:
    after_import("pandas", widen_tables)
