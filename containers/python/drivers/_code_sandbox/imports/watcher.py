"""Adapts a library at the moment that the user's code imports it, so that nothing heavy is imported for nothing."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class ImportWatcher:
    """A finder that lets the others find a module, and runs the actions for it once it has loaded."""

    def __init__(self) -> None:
        self.actions: dict[str, list[Callable[[Any], None]]] = {}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self.actions:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        # A file of the user's own may have the library's name. Only a file's loader serves one module alone.
        if spec is None or not hasattr(spec.loader, "path") or is_users_file(spec.loader.path):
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
    if name in sys.modules:
        action(sys.modules[name])
        return
    watcher.actions.setdefault(name, []).append(action)
    if watcher not in sys.meta_path:
        sys.meta_path.insert(0, watcher)


def is_users_file(path: str) -> bool:
    return path.startswith("/workspace/") and "/site-packages/" not in path
