"""What the host has asked of this step, and the places that all recipes agree on."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# These three are in memory, so nothing in them reaches an image.
BUILD = Path("/build")
HOME = BUILD / "home"
WORKSPACE = Path("/workspace")

CACHE = Path("/cache")
PROJECT = Path("/opt/project")
TOOLCHAINS = Path("/opt/toolchains")
# What belongs in the workspace without being the project's source, under the same paths.
GENERATED = PROJECT / "workspace"
# Where a sandbox has the project's top, though its workspace may hold only a subfolder. runtime/attach.py sets it.
PROJECT_TOP = Path("/tmp/.project")
CERTIFICATES = BUILD / "certificates.pem"


@dataclass(frozen=True)
class Part:
    """A folder of the project that one installer looks after. `files` are its manifests, from the project's top."""

    ecosystem: str
    folder: str
    installer: str
    files: list[str]
    compiled: list[str]

    @property
    def root(self) -> Path:
        return WORKSPACE / self.folder

    def has(self, name: str) -> bool:
        return str(Path(self.folder, name)) in self.files


@dataclass(frozen=True)
class Job:
    """`variables` and `settings` are the user's, and may hold credentials. `learned` is what steps asked for."""

    step: str
    toolchain: dict[str, Any]
    parts: list[Part]
    groups: list[str]
    online_scripts: bool
    environment: dict[str, str]
    variables: dict[str, str]
    settings: dict[str, str]
    certificates: str
    learned: dict[str, Any]

    @staticmethod
    def read() -> Job:
        fields = json.loads((BUILD / "job.json").read_text())
        # Programs of later steps have no business reading it.
        (BUILD / "job.json").unlink()
        return Job(**{"toolchain": {}, **fields, "parts": [Part(**part) for part in fields["parts"]]})

    def write_setting(self, name: str, place: Path) -> bool:
        """Puts one of the user's files where its installer looks, if they have one."""
        if name in self.settings:
            write(place, self.settings[name])
        return name in self.settings


class Failure(Exception):
    """Ends the step, with what went wrong, the installer's own last words, and what the user can do."""

    def __init__(self, what: str, advice: str = "", output: str = "") -> None:
        super().__init__(what)
        self.what, self.advice, self.output = what, advice, output


class Needs(Exception):
    """Asks the host to fetch again, knowing this. It is all that passes from the offline stage to the networked one."""

    def __init__(self, facts: dict[str, Any]) -> None:
        super().__init__()
        self.facts = facts


def write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def read(file: Path) -> str:
    """The text of a manifest, or none if it is absent. The host has refused one that is not UTF-8."""
    return file.read_text(encoding="utf-8-sig") if file.is_file() else ""
