"""Pickles the functions that cannot be imported by name.

cloudpickle gives each function private copies of its globals and of its closure's cells. These go on sharing both.
"""

from __future__ import annotations

import functools
import importlib
import sys
import types
from typing import Any

# The fork numbers its own cells from 1, so the source's need other names in tracebacks.
CELL_PREFIX = "<cell "
CARRIED_SUFFIX = " before a fork>"
ATTRIBUTES = (*functools.WRAPPER_ASSIGNMENTS, "__defaults__", "__kwdefaults__", "__dict__")
CACHE_TYPE = type(functools.lru_cache(len))


def carried_name(filename: str) -> str:
    return filename[:-1] + CARRIED_SUFFIX if filename.startswith(CELL_PREFIX) else filename


def home_module(function: types.FunctionType) -> str | None:
    """The module whose variables are the function's globals."""
    if function.__globals__ is vars(sys.modules["__main__"]):
        return "__main__"
    name = function.__globals__.get("__name__", "")
    return name if getattr(sys.modules.get(name), "__dict__", None) is function.__globals__ else None


def reduce_function(function: types.FunctionType, module: str) -> Any:
    attributes = {name: getattr(function, name) for name in ATTRIBUTES}
    return new_function, (function.__code__, module, function.__closure__), attributes, None, None, set_attributes


def new_function(code: types.CodeType, module: str, closure: Any) -> types.FunctionType:
    return types.FunctionType(code, vars(importlib.import_module(module)), None, None, closure)


def set_attributes(target: object, attributes: dict[str, object]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def reduce_cell(cell: Any) -> Any:
    """It is filled afterwards, since what it holds may lead back to it."""
    try:
        return new_cell, (), {"cell_contents": cell.cell_contents}, None, None, set_attributes
    except ValueError:
        return new_cell, ()


def new_cell() -> object:
    return types.CellType()


def reduce_cache(cache: Any) -> Any:
    return new_cache, (cache.__wrapped__, cache.cache_parameters())


def new_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
