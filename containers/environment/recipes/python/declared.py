"""What a Python project asks for. A lock file is read by its own installer."""

from __future__ import annotations

import configparser
import re
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from .. import toml
from ..job import Failure, Job, Part, read
from ..programs import answer
from . import poetry
from .requirements import Requirements

FOR_TESTS = re.compile(r"(?:tests?|testing|dev|devel|develop|development)(?:-(?:dependencies|deps|requirements))?")
REQUIREMENTS_FILE = re.compile(r"(?:requirements[-_./]?(.*)|(.*)[-_]requirements)\.txt")
ALWAYS_READ = ("", "base", "common", "main")


def is_wanted(job: Job, name: str) -> bool:
    """Whether a group, an extra or a requirements file of this name is installed."""
    name = canonicalize_name(name)
    return bool(FOR_TESTS.fullmatch(name)) or name in map(canonicalize_name, job.groups)


def flags(job: Job, flag: str, names: Any) -> list[str]:
    return [f"{flag}={name}" for name in names if is_wanted(job, name)]


def read_declared(job: Job, part: Part, python: Path) -> Requirements:
    wanted = Requirements()
    project = toml.load(part.root / "pyproject.toml")
    extras = {**toml.table(project, "project.optional-dependencies"), **toml.table(project, "tool.poetry.extras")}
    groups = {**toml.table(project, "dependency-groups"), **toml.table(project, "tool.poetry.group")}
    if part.installer == "uv.lock":
        exported = answer(
            "uv",
            "export",
            "--frozen",
            "--no-config",
            "--python",
            python,
            "--all-packages",
            "--no-header",
            *flags(job, "--group", groups),
            *flags(job, "--extra", extras),
            folder=part.root,
            what=f"uv cannot read {Path(part.folder, 'uv.lock')}.",
        )
        wanted.add_text(exported, part.root, part.root)
    elif part.installer == "poetry.lock":
        usual = [name for name, group in toml.table(project, "tool.poetry.group").items() if not group.get("optional")]
        usual += ["dev"] if toml.table(project, "tool.poetry.dev-dependencies") else []
        exported = answer(
            "poetry",
            "export",
            "--without-urls",
            *flags(job, "--with", groups),
            *(f"--with={name}" for name in usual),
            *flags(job, "--extras", extras),
            folder=part.root,
            what=f"Poetry cannot read {Path(part.folder, 'poetry.lock')}.",
        )
        wanted.add_text(exported, part.root, part.root)
        if toml.table(project, "tool.poetry.package-mode") is not False:
            wanted.local.setdefault(part.root, set())
    else:
        read_unlocked(job, part, project, wanted)
    return wanted


def read_unlocked(job: Job, part: Part, project: dict[str, Any], wanted: Requirements) -> None:
    for file in sorted([*part.root.glob("*.txt"), *part.root.glob("requirements/*.txt")]):
        match = REQUIREMENTS_FILE.fullmatch(str(file.relative_to(part.root)))
        if match and ((kind := match[1] or match[2] or "") in ALWAYS_READ or is_wanted(job, kind)):
            wanted.add_file(file, part.root)
    groups = toml.table(project, "dependency-groups")
    defaults = toml.table(project, "tool.uv.default-groups")
    for name in groups:
        if is_wanted(job, name) or defaults == "all" or name in defaults:
            wanted.add_text("\n".join(group_members(groups, name, ())), part.root, part.root)
    others = [*toml.table(project, "tool.uv.dev-dependencies"), *poetry.unlocked_groups(project)]
    for name, group in toml.table(project, "tool.pdm.dev-dependencies").items():
        others += group if is_wanted(job, name) else []
    wanted.add_text("\n".join(others), part.root, part.root)
    wanted.constraints += toml.table(project, "tool.uv.constraint-dependencies")
    if is_package(part, project):
        wanted.local.setdefault(part.root, set())
    for pattern in toml.table(project, "tool.uv.workspace.members"):
        for member in part.root.glob(f"{pattern}/pyproject.toml"):
            wanted.local.setdefault(member.parent, set())
    for source in toml.table(project, "tool.uv.sources").values():
        if isinstance(source, dict) and "path" in source:
            wanted.add("./" + source["path"], part.root)
    for name, source in toml.table(project, "tool.uv.sources").items():
        if isinstance(source, dict) and ("git" in source or "url" in source):
            wanted.constraints.append(f"{name} @ {poetry.address(source)}")
    extras = toml.table(project, "project.optional-dependencies")
    if not others and not any(is_wanted(job, name) for name in (*groups, *extras)) and len(wanted.files) < 2:
        wanted.add_text(tox_dependencies(part), part.root, part.root)


def is_package(part: Part, project: dict[str, Any]) -> bool:
    """A pyproject.toml may hold nothing but the settings of tools."""
    return (
        part.has("setup.py") or "project" in project or "build-system" in project or "poetry" in project.get("tool", {})
    )


def group_members(groups: dict[str, Any], name: str, including: tuple[str, ...]) -> list[str]:
    if name in including or name not in groups:
        raise Failure(f"The dependency group {name} includes itself or does not exist.", "Mend pyproject.toml.")
    return [
        line
        for member in groups[name]
        for line in (
            [member] if isinstance(member, str) else group_members(groups, member["include-group"], (*including, name))
        )
    ]


def tox_dependencies(part: Part) -> str:
    """Where a project names what its tests need nowhere else. Lines for certain environments are left out."""
    tox = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        tox.read_string(read(part.root / "tox.ini"))
    except configparser.Error as error:
        raise Failure(f"tox.ini cannot be read: {error}", "Mend it, and run prepare again.") from None
    lines = tox.get("testenv", "deps", fallback="").replace("{toxinidir}/", "").splitlines()
    return "\n".join(line for line in lines if not re.search(r"^[\w,!{}. -]+:\s|\{", line))
