"""What a spare interpreter does before its code comes. See MODE_PREPARE in native/supervisor/protocol.h."""

from __future__ import annotations

import gc
import importlib
import os
import sys

CODE_FD = 4
TURNS_FD = 5
SERVICE_TURN = b"\1"
SNIPPET_TURN = b"\2"


def preload() -> bool:
    """If this interpreter is a spare, imports its libraries, says that it is ready and returns True."""
    names = os.environ.pop("SANDBOX_PRELOAD", None)
    if names is None:
        return False
    if names:
        import_for_good(names.split())
    # The collector then passes over these objects, in the user's code and at exit.
    gc.collect()
    gc.freeze()
    if names:
        from _code_sandbox.huge_pages import collapse_heap

        collapse_heap()
    os.write(TURNS_FD, b"\0")
    return True


def import_for_good(names: list[str]) -> None:
    """Imports modules that are not taken apart at exit, which would take longer than most snippets do.

    Python does that to whatever sys.modules holds after the exit handlers. The user's own objects still are.
    """
    import atexit
    import ctypes

    before = set(sys.modules)
    kept: dict[str, object] = {}

    def hide() -> None:
        for name in kept:
            sys.modules.pop(name, None)

    atexit.register(hide)  # first, so it runs last
    for name in names:
        importlib.import_module(name)
    if "matplotlib.pyplot" in names:
        draw_first_chart()
    kept.update((name, module) for name, module in sys.modules.items() if name not in before)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))


def draw_first_chart() -> None:
    """The first chart also loads the backend, the fonts and the PNG writer."""
    import io

    pyplot = sys.modules["matplotlib.pyplot"]
    figure, axes = pyplot.subplots()
    axes.plot([0, 1], label="line")
    axes.set_title("title")
    axes.legend()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close(figure)
