"""Loads a workspace module afresh when a cell imports it after its file, or that of one it imports, has changed.

The module stays in sys.modules and is filled again, so `importlib.reload` and older names for it go on working.
"""

from __future__ import annotations

import builtins
import os
import sys

from _code_sandbox.imports.lookup import file_of, modules_reached
from _code_sandbox.imports.own import own_module
from _code_sandbox.imports.redirect import machinery
from _code_sandbox.places import is_users_source

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# By module name: its file, and what that was like when it was loaded.
loaded: dict[str, tuple[str, object]] = {}
# By module name: the changed file that has made it stale.
stale: dict[str, str] = {}
seen: set[str] = set()

bootstrap: Any = sys.modules["_frozen_importlib"]
plain_import, plain_import_module = builtins.__import__, bootstrap._gcd_import


def install() -> None:
    get_code = machinery.SourceFileLoader.get_code

    def note_and_get_code(loader: Any, name: str) -> Any:
        if not is_users_source(loader.path):
            return get_code(loader, name)
        before_reading = stamp(loader.path)
        code = get_code(loader, name)
        loaded[name] = (loader.path, before_reading)
        stale.pop(name, None)
        return code

    machinery.SourceFileLoader.get_code = note_and_get_code


def stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def note_other_loaders() -> None:
    """After each cell. pytest, for one, loads test modules in its own way."""
    for name in sys.modules.keys() - seen:
        seen.add(name)
        file = file_of(sys.modules.get(name))
        if name not in loaded and name != "__main__" and file and file.endswith(".py") and is_users_source(file):
            spec = getattr(sys.modules.get(name), "__spec__", None)
            if hasattr(getattr(spec, "loader", None), "exec_module"):
                loaded[name] = (file, stamp(file))


def find_changes() -> dict[str, str]:
    """Before each cell. Returns what has become stale. Imports are watched only while something is."""
    for name in loaded.keys() - sys.modules.keys():
        del loaded[name]
        seen.discard(name)
        stale.pop(name, None)
    found = {name: path for name, (path, then) in list(loaded.items()) if name not in stale and stamp(path) != then}
    imports = {name: set(imported_names(name)) for name in loaded.keys() - stale.keys()} if found else {}
    pending = list(found)
    while pending:
        imported = pending.pop()
        importers = [name for name, names in imports.items() if imported in names and name not in found]
        found.update(dict.fromkeys(importers, found[imported]))
        pending += importers
    stale.update(found)
    if builtins.__import__ in (plain_import, refreshing_import):
        setattr(builtins, "__import__", refreshing_import if stale else plain_import)
        bootstrap._gcd_import = refreshing_import_module if stale else plain_import_module
    return found


def imported_names(name: str) -> Iterator[str]:
    ast = own_module("ast")
    try:
        with open(loaded[name][0], "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError):
        return
    package = getattr(sys.modules[name], "__package__", None)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from modules_reached(alias.name, None, 0, ())
        elif isinstance(node, ast.ImportFrom):
            yield from modules_reached(node.module or "", package, node.level, [alias.name for alias in node.names])


def refreshing_import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    # pickle imports too, to find an object's class, but not as an import statement does.
    if globals is not None and not isinstance(fromlist, list):
        refresh(modules_reached(name, globals.get("__package__"), level, fromlist))
    return plain_import(name, globals, locals, fromlist, level)


def refreshing_import_module(name: str, package: str | None = None, level: int = 0) -> Any:
    refresh(modules_reached(name, package, level, ()))
    return plain_import_module(name, package, level)


def refresh(names: list[str]) -> None:
    for name in names:
        if name in stale and name in sys.modules:
            if os.path.exists(loaded[name][0]):
                load_again(name, sys.modules[name])
            else:
                del stale[name], sys.modules[name]


def load_again(name: str, module: Any) -> None:
    """What the file no longer defines is gone afterwards. After a failure, all is as it was."""
    variables = vars(module)
    before = dict(variables)
    cause = stale.pop(name)
    path = loaded[name][0]
    loaded[name] = (path, stamp(path))
    for key in before:
        if not key.startswith("__") and f"{name}.{key}" not in sys.modules or key in ("__all__", "__getattr__"):
            del variables[key]
    try:
        module.__spec__.loader.exec_module(module)
    except BaseException:
        variables.update(before)
        stale[name] = cause
        raise
