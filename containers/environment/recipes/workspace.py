"""The project's source is there only while the offline step runs. What building it adds to it is kept."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .job import BUILD, GENERATED, PROJECT, PROJECT_TOP, WORKSPACE
from .programs import run

NEVER_KEPT = {".git", "__pycache__"}


def files_in(top: Path) -> set[Path]:
    found: set[Path] = set()
    for folder, folders, files in top.walk():
        folders[:] = [name for name in folders if name not in NEVER_KEPT]
        found.update((folder / name).relative_to(top) for name in files)
    return found


@contextmanager
def keeping_what_is_generated() -> Iterator[None]:
    source = files_in(WORKSPACE)
    # Install scripts set up git's hooks, and build back ends ask git for the version.
    run("git", "init", "--quiet", WORKSPACE)
    run("git", "commit", "--quiet", "--allow-empty", "--message", "Start", folder=WORKSPACE)
    # One part's scripts may follow the links of an earlier part.
    PROJECT_TOP.symlink_to(WORKSPACE)
    yield
    PROJECT_TOP.unlink(missing_ok=True)
    for path in files_in(WORKSPACE) - source:
        (GENERATED / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(WORKSPACE / path, GENERATED / path, follow_symlinks=False)
    Path(shutil.copy(BUILD / "runtime/attach.py", PROJECT / "attach")).chmod(0o755)


@contextmanager
def source_beside_generated() -> Iterator[None]:
    """For installers that work in the project's own folders. Their links to its source then lead to the workspace."""
    source = files_in(WORKSPACE)
    GENERATED.mkdir(exist_ok=True)
    run("cp", "--archive", f"{WORKSPACE}/.", GENERATED).require("The source could not be copied.")
    yield
    shutil.rmtree(GENERATED / ".git", ignore_errors=True)
    for path in source:
        (GENERATED / path).unlink(missing_ok=True)
    run("find", GENERATED, "-name", "node_modules", "-prune", "-o", "-type", "d", "-empty", "-exec", "rmdir", "{}", "+")
    GENERATED.mkdir(exist_ok=True)
    for link in (GENERATED / path for path in files_in(GENERATED) if (GENERATED / path).is_symlink()):
        target = Path(os.path.normpath(link.parent / link.readlink()))
        if target.is_relative_to(GENERATED) and "node_modules" not in target.parts:
            link.unlink()
            link.symlink_to(PROJECT_TOP / target.relative_to(GENERATED))
