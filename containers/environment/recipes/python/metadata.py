"""What a package requires. Where only its build can tell, the offline stage finds out and the fetch is done again."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from email import message_from_bytes
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .. import toml
from ..job import TOOLCHAINS, Failure, Job
from ..programs import ONLINE_SCRIPTS, answer
from .requirements import parse

PYTHON = TOOLCHAINS / "python/bin/python3"


@cache
def python_version() -> dict[str, str]:
    """The markers in which the project's Python differs from the one that runs this."""
    version = answer(
        PYTHON, "-I", "-c", "import platform; print(platform.python_version())", what="Python does not start."
    )
    full = version.strip()
    return {"python_full_version": full, "implementation_version": full, "python_version": full.rsplit(".", 1)[0]}


def applicable(lines: list[str], extras: set[str]) -> list[Requirement]:
    """Those that hold here with these extras, without their markers."""
    found = []
    for requirement in map(parse, lines):
        marker, requirement.marker = requirement.marker, None
        if not marker or any(marker.evaluate({**python_version(), "extra": extra}) for extra in ("", *extras)):
            found.append(requirement)
    return found


def learned_requirements(job: Job, lines: Any) -> list[str]:
    """A package's code chose these, so it must not be able to send the next fetch to an address of its own."""
    for requirement in map(parse, lines):
        if requirement.url and not job.online_scripts:
            raise Failure(f"A package's build asks for {requirement.name} from an address of its own.", ONLINE_SCRIPTS)
    return [str(parse(line)) for line in lines]


@dataclass(frozen=True)
class Metadata:
    name: str = ""
    version: str = "0"
    requires: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)

    @staticmethod
    def of_wheel(wheel: Path) -> Metadata:
        with ZipFile(wheel) as archive:
            name = next(
                name for name in archive.namelist() if name.count("/") == 1 and name.endswith(".dist-info/METADATA")
            )
            fields = message_from_bytes(archive.read(name))
        return Metadata(
            canonicalize_name(fields["Name"]),
            fields["Version"],
            fields.get_all("Requires-Dist", []),
            fields.get_all("Provides-Extra", []),
        )

    @staticmethod
    def learned(job: Job, key: str) -> Metadata:
        """Until it has been built, a package is taken to require nothing."""
        known = Metadata(**job.learned.get(f"python metadata {key}", {}))
        learned_requirements(job, known.requires)
        return known

    @staticmethod
    def declared(folder: Path) -> Metadata | None:
        """What pyproject.toml says, if that is all there is to know."""
        project = toml.load(folder / "pyproject.toml").get("project")
        if not project or {"dependencies", "optional-dependencies"} & set(project.get("dynamic", [])):
            return None
        requires = list(project.get("dependencies", []))
        extras = project.get("optional-dependencies", {})
        for extra, lines in extras.items():
            for requirement in map(parse, lines):
                marker, requirement.marker = f"({requirement.marker}) and " if requirement.marker else "", None
                requires.append(f"{requirement} ; {marker}extra == {json.dumps(extra)}")
        return Metadata(canonicalize_name(project.get("name", "")), project.get("version", "0"), requires, list(extras))

    def as_fact(self, key: str) -> dict[str, Any]:
        return {f"python metadata {key}": asdict(self)}
