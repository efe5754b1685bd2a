"""Keeps the modules that a spare has loaded out of sys.modules until the user's code imports them.

Each import thus searches as it does in a new interpreter. Only if it finds the file that was loaded ahead does it get
that module, along with those that the module had imported.
"""

from __future__ import annotations

import _thread
import builtins
import sys

from _code_sandbox import channels
from _code_sandbox.imports import lookup, redirect

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

bootstrap: Any = sys.modules["_frozen_importlib"]

hidden: dict[str, Any] = {}
origins: dict[str, str | None] = {}
# By module: the hidden ones that it imported as it loaded.
needs: dict[str, tuple[str, ...]] = {}
# By package: its submodules.
children: dict[str, list[str]] = {}
# The hidden submodules that were taken out of their package's variables.
detached: set[str] = set()
at_first_import: dict[str, list[Callable[[], None]]] = {}


class Recorder:
    """Hides what is imported in its block."""

    def __enter__(self) -> Recorder:
        self.loading = [""]
        self.imported: dict[str, set[str]] = {}
        self.plain_import, self.plain_load = builtins.__import__, bootstrap._load_unlocked
        setattr(builtins, "__import__", self.note_import)
        bootstrap._load_unlocked = self.note_load
        return self

    def note_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        reached = lookup.modules_reached(name, globals and globals.get("__package__"), level, fromlist)
        self.imported.setdefault(self.loading[-1], set()).update(reached)
        return self.plain_import(name, globals, locals, fromlist, level)

    def note_load(self, spec: Any) -> Any:
        self.imported.setdefault(self.loading[-1], set()).add(spec.name)
        origins[spec.name] = spec.origin
        return self.on_behalf_of(spec.name, lambda: self.plain_load(spec))

    def on_behalf_of(self, name: str, action: Callable[[], object]) -> Any:
        self.loading.append(name)
        try:
            return action()
        finally:
            self.loading.pop()

    def __exit__(self, *_: object) -> None:
        setattr(builtins, "__import__", self.plain_import)
        bootstrap._load_unlocked = self.plain_load
        for name, origin in origins.items():
            if name in sys.modules and origin != "built-in" and not name.startswith("_code_sandbox"):
                hidden[name] = sys.modules.pop(name)
                children.setdefault(name.rpartition(".")[0], []).append(name)
        # One string for each name, since a run waits for every object that its first import reads or its exit frees.
        own_text = {name: name for name in hidden}
        for name in hidden:
            imported = self.imported.pop(name, set()) | {name.rpartition(".")[0]}
            needs[name] = tuple(own_text[other] for other in imported if other in hidden)
        sys.meta_path.insert(0, Finder())


def importing_thread(name: str) -> int | None:
    lock = bootstrap._module_locks.get(name, lambda: None)()
    return getattr(lock, "owner", None)


class Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        module = hidden.get(name)
        # importlib.util.find_spec comes here too, and must get the real loader.
        if module is None or importing_thread(name) != _thread.get_ident():
            return None
        spec = lookup.find_without(self, name, path, target)
        if spec is None or spec.origin != origins[name]:
            return spec
        return bootstrap.ModuleSpec(name, Loader(module), origin=spec.origin)


class Loader:
    def __init__(self, module: object) -> None:
        self.module = module

    def create_module(self, spec: object) -> None:
        """Python then makes an empty one, and in the end returns whatever has taken its place in sys.modules."""

    def exec_module(self, empty: Any) -> None:
        sys.modules[empty.__name__] = self.module  # type: ignore[assignment]
        reveal(empty.__name__)


def needed_by(first: str) -> set[str]:
    names, pending = {first}, [first]
    while pending:
        for name in needs[pending.pop()]:
            if name not in names and name in hidden:
                names.add(name)
                pending.append(name)
    return names


def reveal(first: str) -> None:
    names = needed_by(first)
    taken = lookup.users_among(set(map(lookup.top_level, names)) - {lookup.top_level(first)})
    if taken and _thread.get_ident() not in redirect.exempt_threads:
        channels.note(f"{first} was loaded before your own {min(taken)} was there, and uses the image's.")
    if taken:
        names = {name for name in names if lookup.top_level(name) not in taken}
    revealed = {}
    for name in names:
        # A thread that is already importing the name reveals it itself.
        if name not in bootstrap._module_locks or importing_thread(name) in (None, _thread.get_ident()):
            module = hidden.pop(name, None)
            if module is not None and sys.modules.setdefault(name, module) is module:
                revealed[name] = module
    for name, module in revealed.items():
        if name in detached:
            attach_to_package(name, module)
        if name in children:
            detach_hidden_children(name, module)
    for name in at_first_import.keys() & revealed.keys():
        for action in at_first_import.pop(name):
            action()


def attach_to_package(name: str, module: object) -> None:
    package, _, child = name.rpartition(".")
    if package in sys.modules:
        setattr(sys.modules[package], child, module)


def detach_hidden_children(name: str, package: object) -> None:
    """`import importlib` alone does not bring `importlib.util`."""
    for child in children[name]:
        if child not in hidden:
            continue
        short = child.rpartition(".")[2]
        if vars(package).get(short) is hidden[child]:
            delattr(package, short)
            detached.add(child)
