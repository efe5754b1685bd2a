"""Carries the cells' variables to a fork, by value. The server passes the bytes on and never reads them.

`save` runs as service code in the source, and `load` in the fork. The stream is a plan and then one pickle for each
variable. The pickles share a memo, so two names for one object are still that in the fork.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import json
import linecache
import os
import pickle
import sys
import types
import warnings
from typing import Any

from _code_sandbox.imports.own import own_module
from _code_sandbox.session import user_variables

RESULT_FD = 3
MOST_NAMES_REPORTED = 200
# The fork numbers its own cells from 1, so the source's need other names in tracebacks.
CELL_PREFIX = "<cell "
CARRIED_SUFFIX = " before a fork>"


def main_globals() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


class MainGlobals:
    """Becomes the fork's own namespace when it is unpickled."""

    def __reduce__(self) -> tuple[Any, ...]:
        return main_globals, ()


def carried_name(filename: str) -> str:
    return filename[:-1] + CARRIED_SUFFIX if filename.startswith(CELL_PREFIX) else filename


def renamed(code: types.CodeType) -> types.CodeType:
    constants = tuple(renamed(one) if isinstance(one, types.CodeType) else one for one in code.co_consts)
    return code.replace(co_filename=carried_name(code.co_filename), co_consts=constants)


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def new_pickler(file: Any) -> pickle.Pickler:
    """cloudpickle gives each function a private copy of the globals that it uses. A cell's must go on sharing them."""
    cloudpickle = own_module("cloudpickle")
    no_globals = {"__name__": "__main__"}
    cache_type = type(cached(len, {}))

    class CellPickler(cloudpickle.CloudPickler):  # type: ignore[misc,name-defined]
        def reducer_override(self, value: Any) -> Any:
            if type(value) is types.FunctionType and value.__globals__ is main_globals():
                twin = types.FunctionType(renamed(value.__code__), no_globals, None, None, value.__closure__)
                for name in (*functools.WRAPPER_ASSIGNMENTS, "__defaults__", "__kwdefaults__", "__dict__"):
                    setattr(twin, name, getattr(value, name))
                value = twin
            elif type(value) is cache_type and value.__module__ == "__main__":
                return cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    pickler = CellPickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.globals_ref[id(no_globals)] = MainGlobals()
    return pickler


class Meter:
    """A file that only counts, and gives up past its room."""

    def __init__(self, room: int) -> None:
        self.room = room

    def write(self, data: Any) -> None:
        self.room -= memoryview(data).nbytes
        if self.room < 0:
            raise MemoryError


def choose(variables: dict[str, object], budget: int) -> list[str]:
    """The names that can be pickled within the budget. One that failed half-way through the stream would spoil it."""
    chosen: list[str] = []
    seen: set[int] = set()
    for name, value in variables.items():
        meter = Meter(budget)
        try:
            if id(value) not in seen:
                new_pickler(meter).dump(value)
        except Exception:
            continue
        chosen.append(name)
        seen.add(id(value))
        budget = meter.room
    return chosen


def loaded_submodules(variables: dict[str, object]) -> list[str]:
    """After `import a.b` the variable is `a`, which alone would not bring `a.b` back."""
    prefixes = tuple(value.__name__ + "." for value in variables.values() if type(value) is types.ModuleType)
    return [name for name in list(sys.modules) if name.startswith(prefixes) and "._" not in name]


def save(budget: int) -> None:
    """Standard input has the names to leave out, as JSON."""
    unwanted = json.load(sys.stdin)
    variables = user_variables()
    with warnings.catch_warnings(), open(RESULT_FD, "wb", closefd=False) as stream:
        warnings.simplefilter("ignore")
        names = choose({name: value for name, value in variables.items() if name not in unwanted}, budget)
        plan = {
            "all": list(variables),
            "carried": names,
            "path": sys.path,
            "folder": os.getcwd() if os.path.exists("/proc/self/cwd") else "",
            "environment": dict(os.environ),
            "modules": loaded_submodules(variables),
            "cells": {name: linecache.getlines(name) for name in list(linecache.cache) if name.startswith(CELL_PREFIX)},
        }
        pickle.dump(plan, stream)
        pickler = new_pickler(stream) if names else pickle.Pickler(stream)
        for name in names:
            pickler.dump(variables[name])


def restore_surroundings(plan: dict[str, Any]) -> None:
    sys.path[:] = plan["path"]
    os.environ.update(plan["environment"])
    with contextlib.suppress(OSError):  # it may have been in /tmp, which is not copied
        os.chdir(plan["folder"])
    for name in plan["modules"]:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    for name, lines in plan["cells"].items():
        linecache.cache[carried_name(name)] = (sum(map(len, lines)), None, lines, carried_name(name))


def load() -> None:
    """Reads the stream from standard input, and reports what is left out. It stops at a variable that does not load."""
    failed = None
    with warnings.catch_warnings(), open(0, "rb", closefd=False) as stream:
        warnings.simplefilter("ignore")
        plan = pickle.load(stream)
        restore_surroundings(plan)
        missing = dict.fromkeys(plan["all"])
        unpickler = pickle.Unpickler(stream)
        for name in plan["carried"]:
            try:
                main_globals()[name] = unpickler.load()
            except Exception:
                failed = name
                break
            del missing[name]
    report = {"left_out": [str(name)[:100] for name in missing][:MOST_NAMES_REPORTED], "failed": failed}
    with open(RESULT_FD, "w", closefd=False) as result:
        json.dump(report, result)
