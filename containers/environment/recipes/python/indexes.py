"""A project's own indexes, and the packages that are pinned to them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import toml
from ..job import BUILD, Job, Part, write
from .declared import is_wanted
from .requirements import HASH, name_of

ONLY_FOR_PINNED = ("explicit", "supplemental", "secondary")


def project_indexes(project: dict[str, Any]) -> list[dict[str, Any]]:
    of_poetry = [
        {
            **source,
            "default": source.get("priority") == "default",
            "explicit": source.get("priority") in ONLY_FOR_PINNED or source.get("secondary", False),
        }
        for source in toml.table(project, "tool.poetry.source")
    ]
    return [
        {key: index[key] for key in ("name", "url", "default", "explicit") if key in index}
        for index in (*toml.table(project, "tool.uv.index"), *of_poetry)
        if "url" in index
    ]


def entries(table: dict[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those with this key, of a table that gives each package one entry or several."""
    for name, declared in table.items():
        for entry in declared if isinstance(declared, list) else [declared]:
            if isinstance(entry, dict) and key in entry:
                yield name_of(name), entry


def pins_in(job: Job, project: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Each package, its index, and the marker under which that holds."""
    defaults = toml.table(project, "tool.uv.default-groups")
    for name, entry in entries(toml.table(project, "tool.uv.sources"), "index"):
        only_with = entry.get("extra") or entry.get("group")
        by_default = "group" in entry and (defaults == "all" or only_with in defaults)
        if not only_with or by_default or is_wanted(job, only_with):
            yield name, entry["index"], entry.get("marker", "")
    poetry = toml.table(project, "tool.poetry")
    for group in (poetry, *poetry.get("group", {}).values()):
        for name, entry in entries({**group.get("dev-dependencies", {}), **group.get("dependencies", {})}, "source"):
            yield name, entry["source"], entry.get("markers", "")


class PinnedPackages:
    """uv takes a package's index only from a pyproject.toml, so one is made that holds nothing else."""

    def __init__(self, job: Job, part: Part, own_packages: list[Path]) -> None:
        projects = [toml.load(folder / "pyproject.toml") for folder in (*own_packages, part.root)]
        self.urls = {one["name"]: one["url"] for each in projects for one in project_indexes(each) if "name" in one}
        self.indexes: dict[str, dict[str, str]] = {}
        for name, index, marker in (pin for project in projects for pin in pins_in(job, project)):
            if index in self.urls:
                self.indexes.setdefault(name, {})[marker] = index
        if part.installer == "poetry.lock":
            # Poetry's export does not say which package it found in a supplemental source.
            for package in toml.load(part.root / "poetry.lock").get("package", []):
                if (index := package.get("source", {}).get("reference")) in self.urls:
                    self.indexes.setdefault(name_of(package["name"]), {"": index})

    def arguments(self, lines: list[str], *flag: str) -> list[str | Path]:
        """What uv needs beside a list of these requirements. `flag` is what comes before such a list."""
        pinned = [HASH.sub("", line) for line in lines if name_of(line) in self.indexes and "@" not in line]
        if not pinned:
            return ["--no-sources"]
        sources = {
            name: [
                {"index": index, **({"marker": marker} if marker else {})}
                for marker, index in self.indexes[name].items()
            ]
            for name in map(name_of, pinned)
        }
        indexes = [{"name": name, "url": url, "explicit": True} for name, url in self.urls.items()]
        project = {
            "project": {"name": "code-sandbox-pinned", "version": "0", "dependencies": pinned},
            "tool": {"uv": {"sources": sources, "index": indexes}},
        }
        return [*flag, write(BUILD / "pinned/pyproject.toml", toml.dump(project))]
