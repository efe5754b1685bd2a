"""Keeps an object that a variable shares with a module, as after `from settings import OPTIONS`, one object.

The fork imports the module afresh, so a plain copy would be another object than the one that the module's code uses.
"""

from __future__ import annotations

import importlib
import sys
import types
from typing import Any

from _code_sandbox.fork.reduction import module_attribute
from _code_sandbox.imports import reloading
from _code_sandbox.places import is_users_source

# These are pickled as their names. The plan carries the state of all but the last.
LIBRARY_OBJECTS = (("os", "environ"), ("random", "_inst"), ("numpy.random.mtrand", "_rand"), ("matplotlib", "rcParams"))
PICKLED_BY_NAME = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodType)


def library_objects() -> dict[int, Any]:
    """Their reductions, by id."""
    return {
        id(getattr(sys.modules[module], name)): (module_attribute, (module, name))
        for module, name in LIBRARY_OBJECTS
        if hasattr(sys.modules.get(module), name)
    }


def is_users_module(module: object) -> bool:
    return type(module) is types.ModuleType and is_users_source(vars(module).get("__file__") or "")


def is_outdated(module_name: str) -> bool:
    """The fork loads the new file, whose objects must not be given the old one's content."""
    path, then = reloading.loaded.get(module_name, ("", None))
    return module_name in reloading.stale or reloading.stamp(path) != then


def can_change(value: object) -> bool:
    kind: Any = type(value)
    return kind.__hash__ in (None, object.__hash__) and not issubclass(kind, PICKLED_BY_NAME)


class ModuleObjects:
    """The changeable globals of the workspace's modules, as pickle's persistent IDs."""

    def __init__(self) -> None:
        self.holders: dict[int, list[tuple[str, str]]] = {}
        self.sent: set[int] = set()
        for module_name, module in list(sys.modules.items()):
            if module_name != "__main__" and is_users_module(module) and not is_outdated(module_name):
                for name, value in vars(module).items():
                    if not name.startswith("__") and can_change(value):
                        self.holders.setdefault(id(value), []).append((module_name, name))
        for key in (*library_objects(), id(sys.path), id(sys.modules)):
            self.holders.pop(key, None)

    def persistent_id(self, value: Any) -> Any:
        """The holders, and the first time either the content for the module's own object or one to replace it."""
        holders = self.holders.get(id(value))
        if holders is None:
            return None
        first = id(value) not in self.sent
        self.sent.add(id(value))
        content = content_of(value)
        if content is None:
            return (holders, None, value) if first else None
        return holders, content.copy() if first else None, None


def content_of(value: Any) -> Any:
    """The container that holds all of an object's state, if there is one."""
    if type(value) in (dict, list, set):
        return value
    classes = type(value).__mro__[:-1]
    if all(is_users_module(sys.modules.get(one.__module__)) and "__slots__" not in vars(one) for one in classes):
        return getattr(value, "__dict__", {})
    return None


def load_module_object(persistent_id: Any) -> Any:
    holders, content, replacement = persistent_id
    value = module_attribute(*holders[0]) if replacement is None else replacement
    if content is not None:
        own = content_of(value)
        if type(own) is not type(content):
            raise TypeError("the module now makes another kind of object")
        own.clear()
        (own.extend if type(own) is list else own.update)(content)
    for module, name in holders:
        setattr(importlib.import_module(module), name, value)
    return value
