"""What a spare's interpreter does before its code comes. See MODE_PREPARE in native/supervisor/protocol.h."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from _weakref import ref

from _code_sandbox import settings
from _code_sandbox.channels import PICTURES_FD, note
from _code_sandbox.imports import ahead, lookup

# How the variables begin that these libraries read as they load.
LIBRARY_VARIABLES = ("MATPLOTLIB", "MKL_", "MPL", "NPY_", "NUMPY_", "OMP_", "OPENBLAS_", "PANDAS_",
                     "SCIPY_", "SKLEARN_")


def load(libraries: list[str]) -> None:
    if libraries:
        with ahead.Recorder() as recorder:
            for name in libraries:
                __import__(name)
            if "matplotlib.pyplot" in libraries:
                recorder.on_behalf_of("matplotlib.pyplot", draw_first_chart)
                follow_matplotlibrc()
        for name in libraries:
            ahead.at_first_import.setdefault(lookup.top_level(name), []).append(note_missed_variables)
    # The collector then passes over these objects, in the user's code and at exit.
    gc.collect()
    keep_code_alive()
    gc.freeze()
    atexit.register(unfreeze_for_finalizers)


def keep_code_alive() -> None:
    """The exit then need not free each function's code. Code holds only constants, so no finalizer needs that."""
    function_kind = type(keep_code_alive)
    kept: list[object] = [each.__code__ for each in gc.get_objects() if type(each) is function_kind]
    kept.append(kept)  # a cycle that is frozen stays


def unfreeze_for_finalizers() -> None:
    """At exit, Python sets the globals of a module that frozen objects keep alive to None, and only then runs __del__.

    Collecting the libraries is slow, so it is done only if an object made since the freeze has a finalizer, or
    the user's code has a callback on a weak reference.
    """
    objects = gc.get_objects()
    kinds = {id(kind): kind for kind in map(type, objects)}
    for file_kind in (io.FileIO, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper,
                      io.BytesIO, io.StringIO):
        kinds.pop(id(file_kind), None)  # these are common, and their finalizers use no globals
    if any("__del__" in vars(base) for kind in kinds.values() for base in kind.__mro__) or any(
            getattr(each.__callback__, "__module__", "") == "__main__" for each in objects if type(each) is ref):
        gc.unfreeze()


def draw_first_chart() -> None:
    """The first chart also loads the backend, the fonts and the PNG writer."""
    pyplot = sys.modules["matplotlib.pyplot"]
    figure, axes = pyplot.subplots()
    axes.plot([0, 1], label="line")
    axes.set_title("title")
    axes.legend()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close(figure)


def follow_matplotlibrc() -> None:
    """matplotlib reads its settings as it loads, and the user's file may come after that."""
    matplotlib = sys.modules["matplotlib"]
    first = matplotlib.matplotlib_fname()

    def read_users_settings() -> None:
        if matplotlib.matplotlib_fname() != first:
            matplotlib.rc_file(matplotlib.matplotlib_fname())
            matplotlib.rcParamsOrig.update(matplotlib.rcParams.copy())

    ahead.at_first_import["matplotlib"] = [read_users_settings]


def note_missed_variables() -> None:
    for name, value in os.environ.items():
        if name.startswith(LIBRARY_VARIABLES) and value != settings.FIRST_ENVIRONMENT.get(name):
            note(f"this library was loaded before {name} was set. Set it in a session's first cell, or in a file.")


def would_differ(first_code: str) -> bool:
    """Whether the libraries might load in another way now: with a module of the user's, or with other variables."""
    if not ahead.hidden:
        return False
    return any(start in first_code for start in LIBRARY_VARIABLES) or bool(lookup.users_among(ahead.hidden))


def start_afresh(turn: bytes) -> None:
    """Becomes an interpreter that has loaded nothing ahead."""
    environment = {name: value for name, value in settings.FIRST_ENVIRONMENT.items() if name != "SANDBOX_PRELOAD"}
    os.set_inheritable(PICTURES_FD, True)
    os.execve(sys.executable, [sys.executable, *sys.argv], {**environment, "SANDBOX_PENDING_TURN": turn.hex()})
