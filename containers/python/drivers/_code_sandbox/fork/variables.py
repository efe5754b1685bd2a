"""Carries the cells' variables to a fork, by value. The server passes the bytes on and never reads them.

`save` runs as service code in the source, and `load` in the fork. The stream is a plan, one pickle for each variable,
and the arrays' bytes. The pickles share a memo, so two names for one object are still that in the fork.
"""

from __future__ import annotations

import contextlib
import json
import pickle
import sys
import warnings
from typing import Any

from _code_sandbox.fork import destination, surroundings
from _code_sandbox.fork.module_objects import load_module_object
from _code_sandbox.fork.pickling import import_cloudpickle
from _code_sandbox.fork.saving import Saving
from _code_sandbox.fork.stream import open_stream
from _code_sandbox.session import user_variables

RESULT_FD = 3
MOST_NAMES_REPORTED = 200
# Exit codes, which VariableTransfer.java knows.
NOT_SAVED = 1
NO_PROCESS = 75


class VariableUnpickler(pickle.Unpickler):
    def persistent_load(self, persistent_id: Any) -> Any:
        return load_module_object(persistent_id)


def save(budget: int, memory_limit: int) -> None:
    """Standard input has a line with the names to leave out, and then what `describe` said, if it was asked."""
    unwanted = json.loads(sys.stdin.readline())
    destination.choose(sys.stdin.read())
    try:
        saved = Saving(user_variables(), unwanted, budget, RESULT_FD).run(memory_limit)
    except BlockingIOError:
        sys.exit(NO_PROCESS)
    if not saved:
        sys.exit(NOT_SAVED)


def describe() -> None:
    """Runs first in a sandbox of another image, to which a session moves."""
    with open(RESULT_FD, "w", closefd=False) as result:
        json.dump(destination.describe(), result)


def load() -> None:
    """Reads the stream from standard input, and reports what is left out. It stops at a variable that does not load."""
    failed = None
    with contextlib.suppress(ImportError):
        import_cloudpickle()
    with warnings.catch_warnings(), open_stream() as stream:
        warnings.simplefilter("ignore")
        plan = pickle.load(stream)
        has_folder = surroundings.restore(plan["surroundings"])
        missing = dict.fromkeys(plan["all"])
        unpickler = VariableUnpickler(stream)
        for name in plan["carried"]:
            try:
                vars(sys.modules["__main__"])[name] = unpickler.load()
            except Exception:
                failed = name
                break
            del missing[name]
        surroundings.restore_generators(plan["surroundings"])
    report = {**gaps(list(missing)), "failed": failed, "folder_missing": not has_folder}
    with open(RESULT_FD, "w", closefd=False) as result:
        json.dump(report, result)


def gaps(names: list[str]) -> dict[str, object]:
    return {
        "left_out": [str(name)[:100] for name in names[:MOST_NAMES_REPORTED]],
        "unnamed": max(0, len(names) - MOST_NAMES_REPORTED),
    }
