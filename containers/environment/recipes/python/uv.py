"""uv, with the user's indexes, and kept from running any package's code.

To learn what a source package requires, and to install it, uv runs its build. --no-build would stop that, but uv would
then quietly choose an older version that has a wheel. So builds are allowed, in an empty environment whose Python stops
as it starts and says where uv has unpacked the source.
That source is then built offline.
"""

from __future__ import annotations

import configparser
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import toml
from ..job import BUILD, CACHE, Job, write
from ..programs import Outcome, run
from .indexes import project_indexes
from .metadata import PYTHON, python_version

# uv's question to an interpreter about itself is the only use of it that is isolated.
GUARD = (
    "import os, sys; sys.flags.isolated and b'get_interpreter_info' in open('/proc/self/cmdline', 'rb').read()"
    " or (os.write(2, ('UNBUILT %s\\n' % os.getcwd()).encode()), os._exit(1))\n"
)
GUARDED = BUILD / "guarded"
FAILED_BUILD = re.compile(r"(?s)Failed to (?:download and )?build `([^`]+)`.*?UNBUILT (\S+)")


def site_packages(environment: Path) -> Path:
    return environment / f"lib/python{python_version()['python_version']}/site-packages"


def index_variables(job: Job) -> dict[str, str]:
    """uv reads none of pip's settings, though that is where most users name their mirror."""
    pip = configparser.ConfigParser(interpolation=None, strict=False)
    for name in sorted(name for name in job.settings if name.startswith("pip.conf")):
        pip.read_string(re.sub(r"(?m)^[\w-]+", lambda key: key[0].replace("_", "-"), job.settings[name]))
    own = toml.parse(job.settings.get("uv.toml", ""), "uv.toml")
    indexes = [index for index in own.get("index", []) if not index.get("explicit")]
    of_uv = {
        "index-url": own.get("index-url") or " ".join([index["url"] for index in indexes if index.get("default")][:1]),
        "extra-index-url": " ".join(index["url"] for index in indexes if not index.get("default")),
    }
    variables = {}
    for key, name in (
        ("index-url", "UV_INDEX_URL"),
        ("extra-index-url", "UV_EXTRA_INDEX_URL"),
        ("trusted-host", "UV_INSECURE_HOST"),
    ):
        of_pip = job.variables.get("PIP_" + key.upper().replace("-", "_"))
        in_file = pip.get("install", key, fallback=pip.get("global", key, fallback=""))
        if value := job.variables.get(name) or of_pip or of_uv.get(key) or in_file:
            variables[name] = " ".join(value.split())
    return variables


@dataclass(frozen=True)
class Unbuilt:
    """A package that comes only as source. `key` is as uv names it: with its version, or with its address."""

    key: str
    tree: Path

    @staticmethod
    def named_in(outcome: Outcome) -> Unbuilt | None:
        match = FAILED_BUILD.search(outcome.output)
        if not match or not (tree := Path(match[2]).resolve()).is_relative_to(CACHE):
            return None
        return Unbuilt(match[1], tree)


class Uv:
    def __init__(self, job: Job, root: Path, locked: bool) -> None:
        self.root = root
        project = toml.load(root / "pyproject.toml")
        self.settings: dict[str, Any] = {"index": project_indexes(project), "dependency-metadata": []}
        if not locked:
            self.settings["override-dependencies"] = list(toml.table(project, "tool.uv.override-dependencies"))
        self.variables = {**index_variables(job), "UV_CACHE_DIR": str(CACHE), "UV_LINK_MODE": "copy", "UV_NO_WRAP": "1"}

        if not GUARDED.exists():
            self.create(GUARDED)
            write(site_packages(GUARDED) / "guard.pth", GUARD)

    def create(self, environment: Path) -> None:
        shutil.rmtree(environment, ignore_errors=True)
        command = ("uv", "venv", "--quiet", "--no-config", "--no-project", "--python")
        run(*command, PYTHON, environment, variables=self.variables).require("uv could not make an environment.")

    def pip(self, command: str, environment: Path, *arguments: str | Path) -> Outcome:
        settings = write(BUILD / "uv.toml", toml.dump(self.settings))
        options: list[str | Path] = ["--config-file", settings, "--python", environment / "bin/python"]
        return run("uv", "pip", command, *options, *arguments, folder=self.root, variables=self.variables)

    def resolve(self, *arguments: str | Path) -> Outcome:
        return self.pip("compile", GUARDED, "--no-build-isolation", *arguments)

    def try_building(self, *arguments: str | Path) -> Outcome:
        """uv installs wheels before it builds, so they go where the guarded Python does not look."""
        unused = ("--target", tempfile.mkdtemp(), "--link-mode", "symlink")
        return self.pip("install", GUARDED, "--no-deps", "--no-build-isolation", *unused, *arguments)

    def install_wheels(self, environment: Path, *arguments: str | Path) -> Outcome:
        """Into a new environment: once one holds packages, their .pth files run whenever its Python starts."""
        self.create(environment)
        return self.pip("install", environment, "--no-deps", "--no-build", *arguments)
