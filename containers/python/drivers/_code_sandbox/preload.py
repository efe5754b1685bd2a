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
    for name in names.split():
        importlib.import_module(name)
    if "matplotlib.pyplot" in names:
        draw_first_chart()
    # The collector then passes over these objects, in the user's code and at exit.
    gc.collect()
    gc.freeze()
    os.write(TURNS_FD, b"\0")
    return True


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
