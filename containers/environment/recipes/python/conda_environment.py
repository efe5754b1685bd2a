"""environment.yml. conda's packages can have scripts too, so they are only downloaded while there is a network."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from .. import conda
from ..job import CACHE, Failure, Job, Part, read, write
from .metadata import python_version
from .orders import Places
from .requirements import Requirements
from .uv import site_packages


def fetch(job: Job, part: Part, places: Places, wanted: Requirements) -> None:
    try:
        declared = yaml.safe_load(read(part.root / "environment.yml") or read(part.root / "environment.yaml")) or {}
    except yaml.YAMLError as error:
        raise Failure(f"environment.yml is not valid YAML: {error}", "Mend it, and run prepare again.") from None
    specs = []
    for entry in declared.get("dependencies") or []:
        if isinstance(entry, dict):
            wanted.add_text("\n".join(entry.get("pip") or []), part.root, part.root)
        elif not re.fullmatch(r"\w[\w.-]*[\w.*,|<>=!~ +-]*", spec := str(entry).removeprefix("conda-forge::")):
            raise Failure(
                f"environment.yml asks for {entry}, and only conda-forge's packages can be installed.",
                "Name the package without a channel, or list it under pip.",
            )
        elif not re.match(r"(python|pip)($|[\s<>=!~])", spec):
            specs.append(spec)
    if not specs:
        return
    specs.append(f"python={python_version()['python_version']}")
    downloads = places.builds / "conda"
    downloads.mkdir(parents=True)
    (CACHE / "conda").mkdir(exist_ok=True)
    (downloads / "cache").symlink_to(CACHE / "conda")
    conda.create(job, places.conda, downloads, "--download-only", *specs).require(
        "conda-forge does not have what environment.yml asks for."
    )
    (downloads / "cache").unlink()
    archives = [
        file
        for file in downloads.rglob("*")
        if file.name.endswith((".conda", ".tar.bz2"))
        and file.with_name(re.sub(r"\.(conda|tar\.bz2)$", "", file.name)).is_dir()
    ]
    kept = places.builds / "conda-archives"
    kept.mkdir()
    for archive in archives:
        archive.rename(kept / archive.name)
    write(kept / "names.json", json.dumps(sorted(archive.name for archive in archives)))
    shutil.rmtree(downloads)
    shutil.rmtree(places.conda, ignore_errors=True)


def install(job: Job, places: Places) -> None:
    """The environment's Python is of the same minor version, and finds conda's packages after its own."""
    archives = places.builds / "conda-archives"
    if archives.is_dir():
        names = json.loads(read(archives / "names.json"))
        listing = write(
            archives / "explicit.txt", "\n".join(["@EXPLICIT", *(f"file://{archives / name}" for name in names)])
        )
        downloads = Path(places.builds, "conda")
        conda.create(job, places.conda, downloads, "--file", listing).require_built(
            "conda's packages could not be installed."
        )
        shutil.rmtree(downloads)
        shutil.rmtree(archives)
        write(
            site_packages(places.environment) / "conda.pth",
            f"import site; site.addsitedir('{site_packages(places.conda)}')\n",
        )
