"""Loads a workspace module afresh when a cell imports it after its file, or that of one it imports, has changed.

The module stays in sys.modules and is filled again, so `importlib.reload` and older names for it go on working.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import SourceFileLoader

from _code_sandbox.imports.watcher import is_users_file

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# By module name: its file, and what that was like when it was loaded.
loaded: dict[str, tuple[str, object]] = {}
stale: set[str] = set()

machinery: Any = sys.modules["_frozen_importlib"]
plain_import, plain_import_module = builtins.__import__, machinery._gcd_import


def install() -> None:
    get_code = SourceFileLoader.get_code

    def note_and_get_code(loader: Any, name: str) -> Any:
        if not is_users_file(loader.path):
            return get_code(loader, name)
        before_reading = stamp(loader.path)
        code = get_code(loader, name)
        loaded[name] = (loader.path, before_reading)
        stale.discard(name)
        return code

    setattr(SourceFileLoader, "get_code", note_and_get_code)


def stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def find_changes() -> None:
    """Before each cell. Imports are watched only while there is something to load again."""
    for name in loaded.keys() - sys.modules.keys():
        del loaded[name]
        stale.discard(name)
    changed = [name for name, (path, then) in loaded.items() if name not in stale and stamp(path) != then]
    stale.update(changed)
    imports = {name: set(imported_names(name)) for name in loaded.keys() - stale} if changed else {}
    while changed:
        imported = changed.pop()
        importers = [name for name, names in imports.items() if imported in names and name not in stale]
        stale.update(importers)
        changed += importers
    if builtins.__import__ in (plain_import, refreshing_import):
        setattr(builtins, "__import__", refreshing_import if stale else plain_import)
        machinery._gcd_import = refreshing_import_module if stale else plain_import_module


def imported_names(name: str) -> Iterator[str]:
    import ast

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


def modules_reached(name: str, package: str | None, level: int, members: Any) -> list[str]:
    """The names of the modules that an import may reach, outermost first."""
    base = (package or "").split(".")
    parts = (base[: len(base) - level + 1] if level else []) + (name.split(".") if name else [])
    return [".".join(parts[: n + 1]) for n in range(len(parts))] + [".".join([*parts, one]) for one in members or ()]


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
            stale.discard(name)
            if os.path.exists(loaded[name][0]):
                load_again(name, sys.modules[name])
            else:
                del sys.modules[name]


def load_again(name: str, module: Any) -> None:
    """What the file no longer defines is gone afterwards. After a failure, all is as it was."""
    variables = vars(module)
    before = dict(variables)
    for key in before:
        if not key.startswith("__") and f"{name}.{key}" not in sys.modules or key in ("__all__", "__getattr__"):
            del variables[key]
    try:
        module.__spec__.loader.exec_module(module)
    except BaseException:
        variables.update(before)
        stale.add(name)
        raise
