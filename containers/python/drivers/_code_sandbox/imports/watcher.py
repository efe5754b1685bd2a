"""Adapts a library at the moment that the user's code imports it, so that nothing heavy is imported for nothing."""

from __future__ import annotations

import sys

from _code_sandbox.imports import ahead
from _code_sandbox.imports.lookup import find_without
from _code_sandbox.places import is_users_source

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class ImportWatcher:
    """A finder that lets the others find a module, and runs the actions for it once it has loaded."""

    def __init__(self) -> None:
        self.actions: dict[str, list[Callable[[Any], None]]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.actions:
            return None
        spec = find_without(self, name, path, target)
        # A file of the user's own may have the library's name. Only a file's loader serves one module alone.
        if spec is None or not hasattr(spec.loader, "path") or is_users_source(spec.loader.path):
            return spec
        load = spec.loader.exec_module

        def load_and_adapt(module: Any) -> None:
            load(module)
            for action in self.actions.pop(name, []):
                action(module)

        spec.loader.exec_module = load_and_adapt
        return spec


watcher = ImportWatcher()


def after_import(name: str, action: Callable[[Any], None]) -> None:
    module = sys.modules.get(name) or ahead.hidden.get(name)
    if module is not None:
        action(module)
        return
    watcher.actions.setdefault(name, []).append(action)
    if watcher not in sys.meta_path:
        sys.meta_path.insert(0, watcher)
