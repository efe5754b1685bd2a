#!/opt/toolbox/bin/python3 -IS
"""Gives the workspace what installing the project would have put in its folders.

node_modules and .venv become folders of links into the image, so they take writes and next to no memory. The project's
own build products are copied. SANDBOX_SUBFOLDER is set if the workspace holds only that part of the project.
It prints the paths that are now the environment's, each ended by a zero byte.
"""

import os
import shutil
import sys
from pathlib import Path

GENERATED = Path("/opt/project/workspace")
WORKSPACE = Path("/workspace")
LINKED = ("node_modules", ".venv")


def is_shared(name: str) -> bool:
    """Whether several packages have entries in this folder of node_modules."""
    return name == ".bin" or name.startswith("@")


def unlink_earlier(folder: Path) -> None:
    """The workspace may come from a sandbox of an earlier image."""
    for entry in folder.iterdir():
        if entry.is_symlink():
            if entry.readlink().is_relative_to("/opt/project"):
                entry.unlink()
        elif entry.is_dir() and is_shared(entry.name):
            unlink_earlier(entry)


def link_entries(source: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for entry in source.iterdir():
        place = folder / entry.name
        if is_shared(entry.name) and not place.is_symlink():
            link_entries(entry, place)
        elif entry.name == ".cache":
            place.mkdir(exist_ok=True)
        elif not os.path.lexists(place):
            place.symlink_to(entry)


def link(sources: list[Path], folder: Path) -> None:
    """The first source that has a name gives it, as the nearest node_modules does."""
    if folder.is_symlink() or folder.is_file():
        return
    folder.mkdir(parents=True, exist_ok=True)
    unlink_earlier(folder)
    (folder / ".gitignore").write_text("*\n")
    for source in sources:
        link_entries(source, folder)


def copy(source: Path, place: Path) -> None:
    """A file that is there may be the sandbox's own work, but an extension must fit this image's Python."""
    if source.suffix == ".so":
        place.unlink(missing_ok=True)
    if not os.path.lexists(place):
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, place, follow_symlinks=False)


def attach(subfolder: str) -> list[Path]:
    top = GENERATED / subfolder
    placed = []
    for name in LINKED:
        above = [folder / name for folder in (top, *top.parents) if folder.is_relative_to(GENERATED)]
        if sources := [folder for folder in above if folder.is_dir()]:
            link(sources, WORKSPACE / name)
            placed.append(Path(name))
    for folder, folders, files in top.walk():
        path = folder.relative_to(top)
        for name in set(folders) & set(LINKED):
            folders.remove(name)
            if folder != top:
                link([folder / name], WORKSPACE / path / name)
                placed.append(path / name)
        for name in files:
            copy(folder / name, WORKSPACE / path / name)
            placed.append(path / name)
    return placed


if __name__ == "__main__":
    sys.stdout.buffer.write(b"".join(bytes(path) + b"\0" for path in attach(os.environ.get("SANDBOX_SUBFOLDER", ""))))
