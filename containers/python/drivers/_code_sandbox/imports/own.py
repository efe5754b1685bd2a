"""The drivers' late imports. A file of the user's such as token.py must not stand in for them, nor they for it."""

from __future__ import annotations

import _thread
import sys

from _code_sandbox.imports import lookup, redirect
from _code_sandbox.places import WORKSPACE, is_users

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from typing import Any

# The top-level modules that are loaded only because the drivers needed them.
borrowed: set[str] = set()
# The image's modules whose names the user's files have taken.
set_aside: dict[str, Any] = {}


def is_users_module(name: str) -> bool:
    return is_users(lookup.file_of(sys.modules.get(name)) or "/")


def take_out(packages: set[str]) -> dict[str, Any]:
    names = [name for name in list(sys.modules) if lookup.top_level(name) in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}


class OwnImports:
    """In its block, this thread imports as if the workspace were empty."""

    def __enter__(self) -> None:
        self.thread = _thread.get_ident()
        self.is_outermost = self.thread not in redirect.exempt_threads
        if not self.is_outermost:
            return
        self.users_names = lookup.users_names()
        redirect.exempt_threads.add(self.thread)
        loaded = (name for name in self.users_names if "." not in name and is_users_module(name))
        self.users_modules = take_out({name for name in loaded if lookup.image_spec(name)})
        self.before = set(sys.modules)
        for name, module in set_aside.items():
            sys.modules.setdefault(name, module)
        sys.meta_path.insert(sys.meta_path.index(redirect.machinery.PathFinder), self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if path is not None or name not in self.users_names or _thread.get_ident() != self.thread:
            return None
        spec = lookup.image_spec(name)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

    def __exit__(self, *_: object) -> None:
        if not self.is_outermost:
            return
        sys.meta_path.remove(self)
        redirect.exempt_threads.discard(self.thread)
        new = sys.modules.keys() - self.before
        borrowed.update(name for name in new if "." not in name and not is_users_module(name))
        taken = lookup.users_among(new & borrowed) | set(map(lookup.top_level, self.users_modules))
        set_aside.update(take_out(taken))
        sys.modules.update(self.users_modules)


def own_module(name: str) -> Any:
    """Imports a module of the drivers or the image, and whatever that imports, as if the workspace were empty."""
    if name in sys.modules and not is_users_module(name):
        return sys.modules[name]
    with OwnImports():
        __import__(name)
        return sys.modules[name]


def give_way() -> dict[str, str]:
    """Before each cell. A file that has come since is what the next import of its name gets, as in a new interpreter.

    Returns that file for each library that the user's code had imported from the image.
    """
    arrived = lookup.names_in(WORKSPACE).union(redirect.project_modules())
    taken = set()
    for name in lookup.users_among(sys.modules):
        file = lookup.file_of(sys.modules[name])
        if file and not is_users(file) and (name in borrowed or name in arrived and not redirect.is_standard(file)):
            taken.add(name)
    set_aside.update(take_out(taken))
    return {name: redirect.machinery.PathFinder.find_spec(name).origin for name in taken - borrowed}
