"""Cargo. The crates are vendored, and `cargo test` compiles them and runs their build scripts in the sandbox."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from . import toml
from .job import CACHE, HOME, PROJECT, WORKSPACE, Job, Part, write
from .programs import answer, run

CARGO = PROJECT / "cargo"
# Other settings can name programs for Cargo to run.
REGISTRY_SETTINGS = {
    "source": ("registry", "replace-with", "git", "branch", "tag", "rev"),
    "registries": ("index", "token", "protocol"),
}
TARGET_FOLDERS = {"bin": "src/bin", "test": "tests", "bench": "benches", "example": "examples"}


def add_empty_targets(manifest: Path) -> None:
    """Cargo refuses a manifest whose source files are absent."""
    declared = toml.load(manifest)
    paths = [declared.get("lib", {}).get("path", "src/lib.rs")]
    for kind, folder in TARGET_FOLDERS.items():
        paths += [target.get("path", f"{folder}/{target.get('name')}.rs") for target in declared.get(kind, [])]
    if isinstance(default := declared.get("package", {}).get("default-run"), str) and not declared.get("bin"):
        paths.append(f"src/bin/{default}.rs")
    for file in ((manifest.parent / path).resolve() for path in paths):
        if file.is_relative_to(WORKSPACE):
            write(file, "")


def registry_settings(job: Job, part: Part) -> dict[str, dict[str, dict[str, Any]]]:
    merged: dict[str, dict[str, dict[str, Any]]] = {section: {} for section in REGISTRY_SETTINGS}
    for name in ("cargo.toml", "cargo-credentials.toml", f"{part.folder}/.cargo/config.toml"):
        settings = toml.parse(job.settings.get(name, ""), name)
        for section, keys in REGISTRY_SETTINGS.items():
            for entry, fields in settings.get(section, {}).items():
                merged[section].setdefault(entry, {}).update({key: fields[key] for key in keys if key in fields})
    # A project that vendors its crates replaces the registry with a folder of its source, which is not here.
    folders = [name for name, fields in merged["source"].items() if not fields]
    merged["source"] = {
        name: fields
        for name, fields in merged["source"].items()
        if fields and fields.get("replace-with") not in folders
    }
    return merged


def fetch(job: Job, part: Part) -> None:
    """One folder of crates serves all the Rust parts, so the last of them does the work."""
    parts = [other for other in job.parts if other.ecosystem == "rust"]
    if part is not parts[-1]:
        return
    for manifest in {WORKSPACE / name for other in parts for name in other.files if name.endswith("Cargo.toml")}:
        add_empty_targets(manifest)
    settings = registry_settings(job, part)
    write(HOME / ".cargo/config.toml", toml.dump(settings))
    for cached in ("registry", "git"):
        (CACHE / cached).mkdir(exist_ok=True)
        (HOME / ".cargo" / cached).symlink_to(CACHE / cached)
    for other in parts:
        run("cargo", "fetch", *(["--locked"] if other.has("Cargo.lock") else []), folder=other.root).require(
            f"Cargo could not fetch the crates of {Path(other.folder, 'Cargo.toml')}."
        )
    others = [word for other in parts[:-1] for word in ("--sync", str(other.root / "Cargo.toml"))]
    replacement = answer(
        "cargo",
        "vendor",
        "--offline",
        "--respect-source-config",
        "--versioned-dirs",
        *others,
        CARGO / "crates",
        folder=part.root,
        what="Cargo could not copy the crates.",
    )
    registries = {
        name: {"index": fields["index"]} for name, fields in settings["registries"].items() if "index" in fields
    }
    write(CARGO / "config.toml", toml.dump({**tomllib.loads(replacement), "registries": registries}))
