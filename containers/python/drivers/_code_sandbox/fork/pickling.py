"""The pickler for a cell's variables. It raises WouldDiffer where cloudpickle would make a copy that acts otherwise."""

from __future__ import annotations

import gc
import io
import operator
import pickle
import sys
import types
import weakref
from typing import Any

from _code_sandbox.fork import destination, frames, functions
from _code_sandbox.fork.arrays import Arrays
from _code_sandbox.fork.module_objects import ModuleObjects, library_objects
from _code_sandbox.fork.reduction import WouldDiffer
from _code_sandbox.imports.own import own_module

DRIVERS_LIBRARIES = "/opt/toolchains/drivers"
DICT_VIEWS: dict[type, str] = {type({}.keys()): "keys", type({}.values()): "values", type({}.items()): "items"}
# Their copies would be cut off from the file, the memory, the clean-up or the dictionary that they stand for.
DETACHED_WHEN_COPIED: tuple[type, ...] = (
    io.TextIOWrapper,
    memoryview,
    weakref.finalize,
    type(iter({}.values())),
    type(iter({}.items())),
)


def import_cloudpickle() -> Any:
    """A project's image has it where the project's own imports do not look."""
    sys.path.append(DRIVERS_LIBRARIES)
    try:
        return own_module("cloudpickle")
    finally:
        sys.path.pop()


def new_pickler(file: Any, arrays: Arrays) -> pickle.Pickler:
    cloudpickle = import_cloudpickle()
    by_name = library_objects()

    class VariablePickler(cloudpickle.CloudPickler):  # type: ignore[misc,name-defined]
        def reducer_override(self, value: Any) -> Any:
            destination.require_usable(value)
            kind = type(value)
            if kind is types.FunctionType:
                module = functions.home_module(value)
                usual = None if module == "__main__" else super().reducer_override(value)
                return usual if usual is NotImplemented or not module else functions.reduce_function(value, module)
            if kind is types.CodeType:
                return self.dispatch_table[kind](value.replace(co_filename=functions.carried_name(value.co_filename)))
            reduction = by_name.get(id(value)) or reduce_faithfully(value, arrays)
            return super().reducer_override(value) if reduction is NotImplemented else reduction

    module_objects = ModuleObjects()
    if module_objects.holders:  # otherwise skipped, since it is called for every number and string
        VariablePickler.persistent_id = staticmethod(module_objects.persistent_id)
    return VariablePickler(file, pickle.HIGHEST_PROTOCOL)


def reduce_faithfully(value: Any, arrays: Arrays) -> Any:
    """NotImplemented for an object that is pickled well enough without help."""
    kind = type(value)
    numpy = sys.modules.get("numpy")
    if issubclass(kind, DETACHED_WHEN_COPIED) or is_view_of_one_item(value):
        raise WouldDiffer(kind.__name__)
    if kind is types.CellType:
        return functions.reduce_cell(value)
    if kind is functions.CACHE_TYPE and value.__module__ == "__main__":
        return functions.reduce_cache(value)
    if kind in DICT_VIEWS:
        return operator.methodcaller(DICT_VIEWS[kind]), (gc.get_referents(value)[0],)
    if kind is types.MappingProxyType:
        return new_mapping_proxy, (gc.get_referents(value)[0],)
    if numpy and issubclass(kind, getattr(numpy, "ndarray", ())):
        return arrays.reduce(value)
    library = str(kind.__module__).partition(".")[0]
    if library == "pandas":
        return frames.reduce_pandas(value)
    return frames.reduce_polars(value) if library == "polars" else NotImplemented


def is_view_of_one_item(value: Any) -> bool:
    """A record of a structured array, or a ctypes object in another's memory."""
    if issubclass(type(value), getattr(sys.modules.get("numpy"), "void", ())):
        return value.base is not None
    return hasattr(type(value), "_b_needsfree_") and not value._b_needsfree_


def new_mapping_proxy(mapping: Any) -> object:
    return types.MappingProxyType(mapping)


def require_carriable(variable: object) -> None:
    """For what may be part of another object, but would mislead as a variable: the fork has its own of each."""
    logging: Any = sys.modules.get("logging")
    is_logger = issubclass(type(variable), getattr(logging, "Logger", ()))
    if is_logger and (getattr(variable, "handlers") or getattr(variable, "level")):
        raise WouldDiffer("a logger is pickled as its name, without its level and handlers")
    if any(variable is own for own in (sys.path, sys.argv, sys.modules)):
        raise WouldDiffer("it is the interpreter's")
