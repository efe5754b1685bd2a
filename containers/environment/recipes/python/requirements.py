"""Requirements in pip's format, which is also what uv and Poetry export their lock files as."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ..job import WORKSPACE, Failure, read

INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[\s=]*(\S+)")
LOCAL = re.compile(r"(?:[\w.-]+(\[.*?])?\s*@\s*)?(?:file:(?://)?|(?=[./]))([^\s;\[#]*)(?:#[^\s\[]*)?(\[.*?])?\s*(;.*)?")
HASH = re.compile(r"\s*--hash[\s=]\S+")
# These choose where packages are looked for, and which of their files is taken.
OPTION = re.compile(
    r"--(?:no-index|pre|prefer-binary|require-hashes)(?!\S)"
    r"|(?:-[if]|--(?:(?:extra-)?index-url|find-links|trusted-host|(?:no|only)-binary|use-feature))"
    r"""[ \t=]*(?:"[^"]+"|'[^']+'|[^\s=-]\S*)"""
)


def name_of(line: str) -> str:
    match = re.match(r"[\w.-]*", line)
    return str(canonicalize_name(match[0] if match else ""))


def plain(line: str) -> str:
    """Refuses what uv would read as more than one package. In spite of --no-build, it builds what follows an -e."""
    if not line.replace("\t", " ").isprintable() or re.search(r"(^|\s)-", HASH.sub("", line)):
        raise Failure(f"This is not a requirement: {line!r}", "It must be one line, with no option but --hash.")
    return line


def options_in(line: str) -> list[str]:
    if OPTION.sub("", line).strip():
        raise Failure(f"These options are not known: {line!r}", "Take them out, and run prepare again.")
    return [option for option in OPTION.findall(line) if option != "--require-hashes"]


def parse(line: str) -> Requirement:
    try:
        return Requirement(plain(line))
    except InvalidRequirement as error:
        raise Failure(f"This is not a requirement: {error}", "Mend it, and run prepare again.") from None


@dataclass
class Requirements:
    """`local` holds the project's own packages, by folder, with their extras. `hashes` are by package."""

    lines: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    local: dict[Path, set[str]] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)

    def add_file(self, file: Path, root: Path, constraining: bool = False) -> None:
        if file not in self.files:
            self.files.add(file)
            if not file.is_relative_to(WORKSPACE) or not file.is_file():
                raise Failure(
                    f"{os.path.relpath(file, WORKSPACE)} is named as requirements, and is not in the project.",
                    "It must be in the project's folder, and neither ignored by git nor withheld.",
                )
            self.add_text(read(file), file.parent, root, constraining)

    def add_text(self, text: str, folder: Path, root: Path, constraining: bool = False) -> None:
        """As in pip, another file is looked for from this one's `folder`, and a package from the `root`."""
        for line in re.sub(r"\\\r?\n", " ", re.sub(r"(?m)(^|\s)#.*", "", text)).splitlines():
            line = re.sub(r"^(-e|--editable)[\s=]*(?=[^\s=-])", "", line.strip())
            if include := INCLUDE.fullmatch(line):
                self.add_file((folder / include[2]).resolve(), root, constraining or "c" in include[1][:3])
            elif line.startswith("-"):
                self.options += options_in(line)
            elif constraining:
                self.constraints.append(HASH.sub("", line))
            elif line:
                self.add(line, root)

    def add(self, line: str, root: Path) -> None:
        local = LOCAL.fullmatch(
            line if not (root / line.split("[")[0][:200]).is_dir() or "/" not in line else "./" + line
        )
        if local and not (folder := (root / unquote(local[2])).resolve()).is_file():
            if not folder.is_relative_to(WORKSPACE) or not folder.is_dir():
                raise Failure(
                    f"{local[2]} is named as a package, and is not in the project.",
                    "Run prepare on a folder that holds it too.",
                )
            self.local.setdefault(folder, set()).update(re.findall(r"[\w.-]+", local[1] or local[3] or ""))
            return
        self.lines.append(line)
        if hashes := "".join(HASH.findall(line)):
            self.hashes[name_of(line)] = hashes
