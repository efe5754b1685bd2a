"""Yarn and pnpm copy a `file:` folder while fetching, when it holds only its package.json. Links replace the copies."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path

from .job import GENERATED, Part, read

# The fetch adds this key to each package.json, with that file's path. So a copy is known in any installer's layout.
ORIGIN = "codeSandboxOrigin"


def link_copies(part: Part) -> None:
    if sum(Path(name).name == "package.json" for name in part.files) < 2:
        return
    for folder, _, files in (GENERATED / part.folder).walk(top_down=False):
        installed = "node_modules" in (folder.parent.name, folder.parent.parent.name)
        if installed and "package.json" in files and ORIGIN.encode() in (folder / "package.json").read_bytes():
            manifest = json.loads(read(folder / "package.json"))
            if manifest.get(ORIGIN) in part.files:
                kinds = ("dependencies", "optionalDependencies", "peerDependencies")
                needed = [name for kind in kinds for name in manifest.get(kind) or {}]
                link_copy(folder, (GENERATED / manifest[ORIGIN]).parent, needed)


def link_copy(copy: Path, original: Path, needed: list[str]) -> None:
    """Node looks for a package's dependencies from its real folder, so that gets those which the copy had."""
    modules = original / "node_modules"
    nested = copy / "node_modules"
    for entry in [*nested.glob("[!@.]*"), *nested.glob("@*/*")]:
        if not os.path.lexists(place := modules / entry.relative_to(nested)):
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(entry, place)
    for name in needed:
        found = [above / "node_modules" / name for above in copy.parents if (above / "node_modules" / name).exists()]
        if found and not os.path.lexists(modules / name):
            (modules / name).parent.mkdir(parents=True, exist_ok=True)
            (modules / name).symlink_to(found[0])
    shutil.rmtree(copy)
    copy.symlink_to(original)
