"""Poetry's own way to write requirements, for a project without a lock file. `poetry lock` would run setup.py files."""

from __future__ import annotations

import re
from typing import Any

from .. import toml


def specifier(constraint: str) -> str:
    """Of several alternatives, the last is taken, which is usually the newest."""
    clauses = []
    for operator, version in re.findall(r"(\^|~=?|[<>=!]=?)?\s*(\d[\w.*+!-]*)", constraint.split("|")[-1]):
        numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
        if operator in ("^", "~"):
            first_nonzero = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
            place = first_nonzero if operator == "^" else min(1, len(numbers) - 1)
            clauses.append(f">={version},<" + ".".join(map(str, [*numbers[:place], numbers[place] + 1])))
        else:
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return ",".join(clauses)


def address(source: dict[str, Any]) -> str:
    """Of a package from git or a URL. uv's sources have the same keys."""
    revision = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
    folder = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    return (f"git+{source['git']}{revision}" if "git" in source else str(source["url"])) + folder


def requirement(name: str, declared: Any) -> str:
    fields = {"version": declared} if isinstance(declared, str) else declared
    extras = f"[{','.join(fields['extras'])}]" if fields.get("extras") else ""
    if "path" in fields:
        return f"./{fields['path']}{extras}"
    versions = re.findall(r"([<>=!~]=?)([^,]+)", specifier(fields.get("python", "")))
    markers = [f"python_version {operator} '{version}'" for operator, version in versions]
    markers += [f"({fields['markers']})"] if "markers" in fields else []
    which = f" @ {address(fields)}" if "git" in fields or "url" in fields else specifier(fields.get("version", ""))
    return name + extras + which + (" ; " + " and ".join(markers) if markers else "")


def requirements(dependencies: dict[str, Any]) -> list[str]:
    return [
        requirement(name, one)
        for name, declared in dependencies.items()
        if name != "python"
        for one in (declared if isinstance(declared, list) else [declared])
        if isinstance(one, str) or not one.get("optional")
    ]


def unlocked_groups(project: dict[str, Any]) -> list[str]:
    """What `poetry install` takes: the main dependencies, and every group that is not optional."""
    groups = [
        group.get("dependencies", {})
        for group in toml.table(project, "tool.poetry.group").values()
        if not group.get("optional")
    ]
    groups += [toml.table(project, "tool.poetry.dependencies"), toml.table(project, "tool.poetry.dev-dependencies")]
    return [line for group in groups for line in requirements(group)]
