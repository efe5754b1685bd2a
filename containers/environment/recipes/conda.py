"""micromamba, with the user's mirror of conda-forge and no other channel."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from .job import CERTIFICATES, HOME, TOOLCHAINS, Job, write
from .programs import Outcome, run

MIRROR_SETTINGS = ("channel_alias", "custom_channels", "mirrored_channels", "proxy_servers")


def create(job: Job, prefix: Path, downloads: Path, *arguments: str | Path) -> Outcome:
    own = yaml.safe_load(job.settings.get("condarc", "")) or {}
    settings = write(HOME / "condarc.yml", json.dumps({key: own[key] for key in MIRROR_SETTINGS if key in own}))
    return run(
        TOOLCHAINS / "micromamba",
        "create",
        "--yes",
        "--prefix",
        prefix,
        "--rc-file",
        settings,
        "--ssl-verify",
        CERTIFICATES,
        "--override-channels",
        "--channel",
        "conda-forge",
        *arguments,
        variables={"MAMBA_ROOT_PREFIX": str(HOME / "mamba"), "CONDA_PKGS_DIRS": str(downloads)},
    )


def forget_addresses(prefix: Path) -> None:
    """conda's records name the mirror that each package came from, which may be with a token."""
    (prefix / "conda-meta/history").write_text("")
    for record in prefix.glob("conda-meta/*.json"):
        fields = json.loads(record.read_text())
        record.write_text(json.dumps({key: fields.get(key) for key in ("name", "version", "build", "license")}))
    shutil.rmtree(prefix / "share/doc", ignore_errors=True)
