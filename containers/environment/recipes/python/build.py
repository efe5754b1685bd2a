"""The offline stage of a Python part: builds its source packages, and installs the project itself as editable."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pip._vendor.pyproject_hooks import BackendUnavailable, BuildBackendHookCaller, HookMissing

from .. import toml
from ..job import BUILD, GENERATED, Failure, Job, Needs, Part, write
from ..programs import run, say
from . import conda_environment
from .metadata import PYTHON, Metadata, applicable
from .orders import Order, Places, build_system
from .uv import site_packages


def unmet(requirements: list[Requirement], environment: Path) -> list[Requirement]:
    installed = {
        canonicalize_name(one.name): one.version for one in distributions(path=[str(site_packages(environment))])
    }
    return [
        requirement
        for requirement in requirements
        if (version := installed.get(canonicalize_name(requirement.name))) is None
        or not requirement.specifier.contains(version, prereleases=True)
    ]


def title(order: Order) -> str:
    return (
        f"the project in {os.path.relpath(order.tree, '/workspace')}".removesuffix(" in .")
        if order.editable
        else order.key
    )


def build_wheel(job: Job, order: Order) -> Path:
    def run_hook(
        command: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
    ) -> None:
        variables = {
            **(extra_environ or {}),
            "PATH": f"{order.tools}/bin:{os.environ['PATH']}",
            "CARGO_TARGET_DIR": "/tmp/cargo",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if job.online_scripts:
            variables.update(CARGO_NET_OFFLINE="false", PIP_NO_INDEX="0")
        run(*command, folder=Path(order.tree), variables=variables).require_built(f"Building {title(order)} failed.")

    system = build_system(Path(order.tree))
    hooks = BuildBackendHookCaller(
        order.tree,
        system["build-backend"],
        system.get("backend-path"),
        run_hook,
        f"{order.tools}/bin/python",
    )
    try:
        asked = list(
            hooks.get_requires_for_build_editable() if order.editable else hooks.get_requires_for_build_wheel()
        )
        if unmet(applicable(asked, set()), Path(order.tools)):
            raise Needs({f"python tools {order.key}": asked})
        wheels = tempfile.mkdtemp()
        return Path(wheels, hooks.build_editable(wheels) if order.editable else hooks.build_wheel(wheels))
    except (BackendUnavailable, HookMissing) as error:
        raise Failure(
            f"The build back end {system['build-backend']} cannot build {title(order)}: {error}",
            "Check [build-system] in its pyproject.toml.",
        ) from None


def carry_out(job: Job, order: Order) -> Metadata:
    say(f"Building {title(order)}")
    wheel = build_wheel(job, order)
    metadata = Metadata.of_wheel(wheel)
    if order.guessed and metadata.requires != Metadata.learned(job, order.key).requires:
        raise Needs(metadata.as_fact(order.key))
    run(
        "uv",
        "pip",
        "install",
        "--quiet",
        "--no-config",
        "--no-cache",
        "--no-index",
        "--no-deps",
        "--python",
        f"{order.target}/bin/python",
        wheel,
    ).require(f"Installing {title(order)} failed.")
    if order.editable:
        for record in site_packages(Path(order.target)).glob(f"{wheel.name.split('-')[0]}-*.dist-info/direct_url.json"):
            record.write_text(json.dumps({"url": Path(order.tree).as_uri(), "dir_info": {"editable": True}}))
    return metadata


def is_meant_as_package(order: Order) -> bool:
    """An application may have a pyproject.toml only for its dependencies, and a layout that setuptools refuses."""
    tree = Path(order.tree)
    return not order.editable or "build-system" in toml.load(tree / "pyproject.toml") or (tree / "setup.py").exists()


def build_all(job: Job, orders: list[Order]) -> list[Metadata]:
    """Returns the project's own packages. All that the builds need is asked for at once, to save rounds."""
    own, facts = [], dict[str, Any]()
    for order in orders:
        try:
            metadata = carry_out(job, order)
            own += [metadata] if order.editable else []
        except Needs as needs:
            facts.update(needs.facts)
        except Failure:
            if facts:
                break
            if is_meant_as_package(order):
                raise
            say("The project names no build system and setuptools refuses it, so only its dependencies are installed")
    if facts:
        raise Needs(facts)
    return own


def require_current_lock(part: Part, own: list[Metadata], environment: Path) -> None:
    project = toml.load(part.root / "pyproject.toml")
    if part.installer == "uv.lock" and not toml.table(project, "tool.uv.override-dependencies"):
        # An application that is no package is not built, and declares its requirements all the same.
        packages = [*own, Metadata.declared(part.root) or Metadata()]
        if missing := unmet([one for package in packages for one in applicable(package.requires, set())], environment):
            raise Failure(f"uv.lock does not have {missing[0]}, which pyproject.toml asks for.", "Run: uv lock")


def finish(part: Part, environment: Path) -> None:
    packages = site_packages(environment)
    shutil.copy(BUILD / "runtime/_code_sandbox_subfolder.py", packages)
    # Python reads these files in the order of their names, and this one needs the others.
    write(
        packages / "~subfolder.pth",
        "import os; 'SANDBOX_SUBFOLDER' in os.environ and __import__('_code_sandbox_subfolder')\n",
    )
    if not (environment / "bin/pip").exists():
        write(
            environment / "bin/pip", f'#!/bin/sh\nexec {PYTHON} -m pip --python {environment}/bin/python "$@"\n'
        ).chmod(0o755)
    say("Compiling Python files")
    # The image is read-only, so no run could keep its bytecode. Some packages hold templates that do not compile.
    run(
        PYTHON,
        "-I",
        "-W",
        "ignore",
        "-m",
        "compileall",
        "-qq",
        "-j",
        "0",
        "--invalidation-mode",
        "unchecked-hash",
        packages,
    )
    usual = GENERATED / part.folder / ".venv"
    usual.mkdir(parents=True, exist_ok=True)
    for name in ("bin", "lib", "pyvenv.cfg"):
        (usual / name).symlink_to(environment / name)


def install(job: Job, part: Part) -> None:
    places = Places(job, part)
    conda_environment.install(job, places)
    own = build_all(job, places.orders())
    require_current_lock(part, own, places.environment)
    shutil.rmtree(places.builds / "sources", ignore_errors=True)
    finish(part, places.environment)
