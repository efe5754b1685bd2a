"""The part of a spare interpreter's life that comes before its code. See MODE_PREPARE in supervisor/protocol.h."""

import gc
import importlib
import os

CODE_FD = 4
TURNS_FD = 5


def preload() -> bool:
    """If this interpreter is a spare, imports its libraries, says that it is ready and returns True."""
    names = os.environ.pop("SANDBOX_PRELOAD", None)
    if names is None:
        return False
    for name in names.split():
        importlib.import_module(name)
    # The collector then passes over these objects, in the user's code and at exit.
    gc.collect()
    gc.freeze()
    os.write(TURNS_FD, b"\0")
    return True
