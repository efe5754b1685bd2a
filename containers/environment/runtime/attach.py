#!/opt/toolbox/bin/python3 -IS
"""Gives the workspace what installing the project would have put in its folders.

node_modules and .venv become folders of links into the image, so they take writes and next to no memory. The project's
own build products are copied. SANDBOX_SUBFOLDER is set if the workspace holds only that part of the project.

It prints a record for each path that is now the environment's: the digest of the image's file, "kept" if the workspace
has another, and the path, with a space after the first two and a zero byte at the end. Only the server gives options:
--moved reads such records of the earlier image from stdin, and --forked leaves the workspace as it is.
"""

import hashlib
import os
import shutil
import sys
from pathlib import Path

GENERATED = Path("/opt/project/workspace")
WORKSPACE = Path("/workspace")
# The image's links to the project's source lead through this.
PROJECT_TOP = Path("/tmp/.project")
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


def digest(file: Path) -> str:
    """Empty for what is not a readable file or a link."""
    if file.is_symlink():
        return "link" + hashlib.sha256(bytes(file.readlink())).hexdigest()[:16]
    if not file.is_file() or not os.access(file, os.R_OK):
        return ""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:16]


def copy(source: Path, place: Path) -> str:
    """A file that is there is the sandbox's own work, and stays. Returns the start of its record."""
    wanted = digest(source)
    if not os.path.lexists(place):
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, place, follow_symlinks=False)
    elif digest(place) != wanted:
        return f"{wanted} kept"
    return f"{wanted} "


def remove_earlier(records: str) -> None:
    """Removes the earlier image's products that the sandbox has not changed."""
    for record in filter(None, records.split("\0")):
        earlier, _, path = record.split(" ", 2)
        if earlier and digest(WORKSPACE / path) == earlier:
            (WORKSPACE / path).unlink()


def set_project_top(subfolder: str) -> None:
    place = PROJECT_TOP / subfolder
    if not place.is_symlink():
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(WORKSPACE)


def attach(subfolder: str) -> list[str]:
    top = GENERATED / subfolder
    records = []
    for name in LINKED:
        above = [folder / name for folder in (top, *top.parents) if folder.is_relative_to(GENERATED)]
        if sources := [folder for folder in above if folder.is_dir()]:
            link(sources, WORKSPACE / name)
            records.append(f"  {name}")
    for folder, folders, files in top.walk():
        path = folder.relative_to(top)
        for name in set(folders) & set(LINKED):
            folders.remove(name)
            if folder != top:
                link([folder / name], WORKSPACE / path / name)
                records.append(f"  {path / name}")
        for name in files:
            records.append(f"{copy(folder / name, WORKSPACE / path / name)} {path / name}")
    return records


def main() -> None:
    subfolder = os.environ.get("SANDBOX_SUBFOLDER", "")
    set_project_top(subfolder)
    if "--moved" in sys.argv:
        remove_earlier(os.fsdecode(sys.stdin.buffer.read()))
    if "--forked" not in sys.argv:
        sys.stdout.buffer.write(b"".join(os.fsencode(record) + b"\0" for record in attach(subfolder)))


if __name__ == "__main__":
    main()
