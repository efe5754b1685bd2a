"""Go modules. Nothing is left to do offline: `go test` compiles them in the sandbox."""

from __future__ import annotations

from pathlib import Path

from .job import CACHE, HOME, PROJECT, Job, Part
from .programs import answer, run

MODULES = PROJECT / "go"


def fetch(job: Job, part: Part) -> None:
    job.write_setting("go.env", HOME / ".config/go/env")
    proxies = answer("go", "env", "GOPROXY", what="Go does not start.").strip()
    # The downloads of a module cache are laid out as a proxy is. go.sum checks what comes from either.
    variables = {
        "GOPROXY": f"file://{CACHE},{proxies}",
        "GOMODCACHE": str(MODULES),
        "GOTOOLCHAIN": "local",
        "GOFLAGS": "-modcacherw",
        "GOPATH": str(HOME / "go"),
    }
    run("go", "mod", "download", "-x", folder=part.root, variables=variables).require(
        f"Go could not fetch the modules of {Path(part.folder, 'go.mod')}."
    )
    downloads = MODULES / "cache/download"
    if downloads.is_dir():
        run("rm", "-rf", downloads / "sumdb", MODULES / "cache/vcs")
        run("cp", "--recursive", "--update=none", f"{downloads}/.", CACHE)
