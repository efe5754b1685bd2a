"""Gives an import the workspace's project where it would get the image's copy of it, as an editable install does.

Otherwise a project's tests would pass against the copy, whatever was done to the source. Nothing else changes: what
the image lacks is still not found, and the standard library and the user's own sys.path come first.
"""

from __future__ import annotations

import _thread
import os
import sys

from _code_sandbox import channels
from _code_sandbox.imports import projects
from _code_sandbox.places import DRIVERS, is_users, is_within

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from typing import Any

# importlib.machinery under the name that is always loaded
machinery: Any = sys.modules["_frozen_importlib_external"]
STANDARD_LIBRARY = os.path.dirname(os.__file__)

# The threads that are importing for the drivers.
exempt_threads: set[int] = set()
known: dict[str, list[str]] | None = None
noted: set[str] = set()


def project_modules() -> dict[str, list[str]]:
    global known
    modules = known = projects.project_modules() if known is None else known
    return modules


def forget_projects() -> None:
    global known
    known = None


def workspace_spec(name: str) -> Any:
    if _thread.get_ident() in exempt_threads or name not in project_modules():
        return None
    forget_projects()  # the files or the working folder may have changed since
    files = project_modules().get(name)
    if not files:
        return None
    if len(files) > 1 and name not in noted:
        noted.add(name)
        channels.note(f"{name} is taken from {files[0]}, not {files[1]}. Work in a project's folder to choose it.")
    return machinery.spec_from_file_location(name, files[0])


def is_standard(path: str) -> bool:
    return is_within(path, STANDARD_LIBRARY) and "/site-packages" not in path


class ImageFolder(machinery.FileFinder):  # type: ignore[misc]
    """The finder for a folder of the image's libraries. pytest asks these directly, and not sys.meta_path."""

    def find_spec(self, name: str, target: Any = None) -> Any:
        spec = super().find_spec(name, target)
        return spec is not None and spec.loader is not None and workspace_spec(name) or spec

    def invalidate_caches(self) -> None:
        super().invalidate_caches()
        forget_projects()


def image_folder(path: str) -> ImageFolder:
    if path == DRIVERS or is_users(path) or is_standard(path) or projects.is_package(path) or not os.path.isdir(path):
        raise ImportError("not a folder of the image's libraries")
    return ImageFolder(path, *machinery._get_supported_file_loaders())


class EditableInstalls:
    """Comes before the finders through which a custom image may have its own checkout of the project installed."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        later = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1:] if hasattr(finder, "find_spec")]
        if path is None and later and name in project_modules() and any(one.find_spec(name, None) for one in later):
            return workspace_spec(name)
        return None


def is_installed() -> bool:
    return image_folder in sys.path_hooks


def install() -> None:
    """`python -I` and `python -E` are left alone, which is the way to the image's copy."""
    if is_installed() or sys.flags.ignore_environment:
        return
    sys.path_hooks.insert(0, image_folder)
    sys.meta_path.insert(sys.meta_path.index(machinery.PathFinder) + 1, EditableInstalls())
    for folder in [folder for folder in sys.path_importer_cache if not is_standard(folder)]:
        del sys.path_importer_cache[folder]
