"""The networked stage of a Python part: wheels are unpacked, and source packages are set aside to be built offline."""

from __future__ import annotations

import shutil
from pathlib import Path

from packaging.utils import canonicalize_name

from .. import toml
from ..job import BUILD, Failure, Job, Needs, Part, write
from . import conda_environment
from .declared import is_wanted, read_declared
from .indexes import PinnedPackages
from .metadata import PYTHON, Metadata, applicable, learned_requirements
from .orders import Order, Places, build_system
from .requirements import HASH, Requirements, name_of, parse, plain
from .uv import Unbuilt, Uv

NATIVE_SOURCE = {".c", ".cc", ".cpp", ".cxx", ".pyx"}
MOST_TOOL_SETS = 50
# What a back end always asks for when it makes an editable install. Knowing it saves a second fetch.
FOR_EDITABLE = {"hatchling.build": ["editables~=0.3"]}


class Fetch:
    def __init__(self, job: Job, part: Part) -> None:
        self.job, self.part, self.places = job, part, Places(job, part)
        self.locked = part.installer.endswith(".lock")
        self.uv = Uv(job, part.root, self.locked)
        self.orders: list[Order] = []
        self.guessed: set[str] = set()
        self.tool_sets: dict[tuple[str, ...], Path] = {}
        self.wanted = read_declared(job, part, PYTHON)
        self.pinned = PinnedPackages(job, part, list(self.wanted.local))

    def run(self) -> None:
        conda_environment.fetch(self.job, self.part, self.places, self.wanted)
        environment = self.places.environment
        if self.locked:
            # The hashes say which files are right, whichever index has them.
            self.install(environment, self.wanted.lines, "--index-strategy=unsafe-first-match")
        else:
            own_names = self.add_local_requirements()
            pins = [pin for pin in self.resolve(self.wanted) if name_of(pin) not in own_names]
            self.install(environment, [pin + self.wanted.hashes.get(name_of(pin), "") for pin in pins])
        for folder in self.wanted.local:
            if is_installable(folder):
                self.order(str(folder), folder, environment, editable=True)
        self.places.save(self.orders)

    def add_local_requirements(self) -> set[str]:
        """Adds what the project's own packages require, and returns their names."""
        known = {}
        for folder in self.wanted.local:
            declared = Metadata.declared(folder)
            known[folder] = declared or Metadata.learned(self.job, str(folder))
            if not declared:
                self.guessed.add(str(folder))
        by_name = {metadata.name: metadata for metadata in known.values()}
        pending = [
            (metadata, extra)
            for folder, metadata in known.items()
            for extra in ("", *self.wanted.local[folder], *(e for e in metadata.extras if is_wanted(self.job, e)))
        ]
        for line in [line for line in self.wanted.lines if name_of(line) in by_name]:
            self.wanted.lines.remove(line)
            pending += [
                (by_name[name_of(line)], extra)
                for own in applicable([HASH.sub("", line)], set())
                for extra in own.extras
            ]
        done = set()
        while pending:
            metadata, extra = pending.pop()
            if (metadata.name, extra) not in done:
                done.add((metadata.name, extra))
                for requirement in applicable(metadata.requires, {extra}):
                    if own := by_name.get(canonicalize_name(requirement.name)):
                        pending += [(own, other) for other in requirement.extras]
                    else:
                        self.wanted.lines.append(str(requirement))
        return set(by_name)

    def resolve(self, wanted: Requirements) -> list[str]:
        lines = [HASH.sub("", line) for line in wanted.lines]
        arguments: list[str | Path] = [
            listing("wanted.txt", self.wanted.options, lines),
            *self.pinned.arguments(lines),
            "--quiet",
            "--no-header",
            "--no-annotate",
            "--constraint",
            listing("constraints.txt", [], wanted.constraints),
            "--output-file",
            BUILD / "pins.txt",
        ]
        while True:
            (BUILD / "pins.txt").unlink(missing_ok=True)
            outcome = self.uv.resolve(*arguments)
            if outcome.ok:
                return (BUILD / "pins.txt").read_text().splitlines()
            unbuilt = Unbuilt.named_in(outcome)
            if not unbuilt or unbuilt.key in self.guessed:
                raise outcome.failure("uv found no versions that fit the project's requirements.")
            self.guess(unbuilt.key)

    def guess(self, key: str) -> None:
        self.guessed.add(key)
        known = Metadata.learned(self.job, key)
        version = known.version if " @ " in key else key.partition("==")[2]
        self.uv.settings["dependency-metadata"].append(
            {"name": name_of(key), "version": version, "requires-dist": known.requires, "provides-extras": known.extras}
        )

    def install(self, environment: Path, pins: list[str], *options: str) -> None:
        # uv lets --no-binary for a package win over --no-build, so only the guarded Python may see that option.
        for_wheels = [option for option in self.wanted.options if not option.startswith("--no-binary")]
        while True:
            common = (*options, *self.pinned.arguments(pins, "--requirement"))
            wheels = (*common, "--requirement", listing("wheels.txt", for_wheels, pins))
            sources = (*common, "--requirement", listing("sources.txt", self.wanted.options, pins))
            if for_wheels != self.wanted.options and not (trial := self.uv.try_building(*sources)).ok:
                outcome = trial
            elif (outcome := self.uv.install_wheels(environment, *wheels)).ok:
                return
            else:
                trial = self.uv.try_building(*sources)
            unbuilt = Unbuilt.named_in(trial)
            others = [pin for pin in pins if not unbuilt or name_of(pin) != name_of(unbuilt.key)]
            if not unbuilt or others == pins:
                raise (outcome if trial.ok else trial).failure("uv could not fetch the project's packages.")
            pins = others
            self.set_aside(unbuilt, environment)

    def set_aside(self, unbuilt: Unbuilt, environment: Path) -> None:
        tree = self.places.builds / "sources" / environment.name / name_of(unbuilt.key)
        shutil.copytree(unbuilt.tree, tree, symlinks=True)
        if not shutil.which("cc") and any(file.suffix in NATIVE_SOURCE for file in tree.rglob("*")):
            raise Needs({"compiler": True})
        # For a package from git, uv's name for it gains the commit once that is known.
        same = (key for key in self.guessed if " @ " in key and name_of(key) == name_of(unbuilt.key))
        self.order(next(same, unbuilt.key), tree, environment, editable=False)

    def order(self, key: str, tree: Path, target: Path, editable: bool) -> None:
        system = build_system(tree)
        declared = system["requires"]
        requires = [
            *([str(parse(line)) for line in declared] if editable else learned_requirements(self.job, declared)),
            *learned_requirements(self.job, self.job.learned.get(f"python tools {key}", [])),
        ]
        tools = self.tools((*requires, *(FOR_EDITABLE.get(system["build-backend"], []) if editable else [])))
        self.orders.append(Order(key, str(tree), str(tools), str(target), editable, key in self.guessed))

    def tools(self, requires: tuple[str, ...]) -> Path:
        if requires not in self.tool_sets:
            if len(self.tool_sets) == MOST_TOOL_SETS:
                raise Failure("Too many packages have to be built from source.", "Choose versions that have wheels.")
            environment = self.tool_sets[requires] = self.places.builds / f"tools-{len(self.tool_sets)}"
            self.install(environment, self.resolve(Requirements(list(requires))))
        return self.tool_sets[requires]


def listing(name: str, options: list[str], lines: list[str]) -> Path:
    return write(BUILD / name, "\n".join([*options, *map(plain, lines)]))


def is_installable(folder: Path) -> bool:
    tools = toml.table(toml.load(folder / "pyproject.toml"), "tool")
    return toml.table(tools, "uv.package") is not False and toml.table(tools, "poetry.package-mode") is not False


def fetch(job: Job, part: Part) -> None:
    Fetch(job, part).run()
