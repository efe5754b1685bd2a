"""What the networked stage leaves for the offline one to build."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import toml
from ..job import PROJECT, Job, Part, write

LEGACY_BUILD = {"requires": ["setuptools", "wheel"], "build-backend": "setuptools.build_meta:__legacy__"}


def build_system(tree: Path) -> dict[str, Any]:
    return {**LEGACY_BUILD, **toml.load(tree / "pyproject.toml").get("build-system", {})}


@dataclass(frozen=True)
class Order:
    """Build `tree` with the packages in `tools`, and install it in `target`.

    `editable` is for the project's own packages. With `guessed`, the fetch did not know what the package requires.
    """

    key: str
    tree: str
    tools: str
    target: str
    editable: bool
    guessed: bool


class Places:
    """One part's folders in the image. Only the first part's environment is on PATH."""

    def __init__(self, job: Job, part: Part) -> None:
        number = [other for other in job.parts if other.ecosystem == "python"].index(part)
        suffix = f"-{number + 1}" if number else ""
        self.environment = PROJECT / f"venv{suffix}"
        self.conda = PROJECT / f"conda{suffix}"
        self.builds = PROJECT / f"builds{suffix}"

    def save(self, orders: list[Order]) -> None:
        write(self.builds / "orders.json", json.dumps([asdict(order) for order in orders]))

    def orders(self) -> list[Order]:
        return [Order(**fields) for fields in json.loads((self.builds / "orders.json").read_text())]
