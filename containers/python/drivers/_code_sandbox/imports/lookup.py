"""Questions about where an import would lead, answered without importing."""

from __future__ import annotations

import sys

from _code_sandbox.imports import projects, redirect
from _code_sandbox.places import is_users

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any


def top_level(name: str) -> str:
    return name.partition(".")[0]


def find_without(asker: object, name: str, path: Any, target: Any) -> Any:
    """The spec that the finders after this one give."""
    later = sys.meta_path[sys.meta_path.index(asker) + 1:] if asker in sys.meta_path else []  # type: ignore[arg-type]
    specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
    return next(filter(None, specs), None)


def names_in(folder: str) -> set[str]:
    folders, files = projects.listing(folder or ".")
    return {*folders, *map(top_level, files)}


def users_names() -> set[str]:
    """Every top-level name that a file of the user's might answer to."""
    folders = (folder for folder in sys.path if isinstance(folder, str) and is_users(folder))
    return set(redirect.project_modules()).union(*map(names_in, folders))


def users_among(names: Container[str]) -> set[str]:
    """Those top-level names for which a new interpreter with this sys.path would load a file of the user's."""
    built_in = sys.modules["_imp"]
    candidates = {name for name in users_names() if name in names and "." not in name}
    specs = (redirect.machinery.PathFinder.find_spec(name) for name in candidates)
    return {
        spec.name
        for spec in specs
        if spec and spec.has_location and is_users(spec.origin)
        and not built_in.is_builtin(spec.name) and not built_in.is_frozen(spec.name)
    }


def image_spec(name: str) -> Any:
    folders = [folder for folder in sys.path if isinstance(folder, str) and not is_users(folder)]
    return redirect.machinery.PathFinder.find_spec(name, folders)


def file_of(module: object) -> str | None:
    """Does not wake a module that loads lazily."""
    try:
        file = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return file if isinstance(file, str) else None


def modules_reached(name: str, package: str | None, level: int, members: Any) -> list[str]:
    """The names of the modules that an import statement may reach, outermost first."""
    base = (package or "").split(".")
    parts = (base[: len(base) - level + 1] if level else []) + (name.split(".") if name else [])
    return [".".join(parts[: n + 1]) for n in range(len(parts))] + [".".join([*parts, one]) for one in members or ()]
