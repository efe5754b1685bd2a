"""Does one step, reports its end, and waits while the host saves the container as an image.

This is the container's first process, so everything ends with it. It ends on SIGTERM, or with the host's connection.
"""

from __future__ import annotations

import os
import signal
import ssl
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from . import credentials, go, maven, node, rust, toolchains, workspace
from .job import BUILD, CERTIFICATES, HOME, PROJECT, TOOLCHAINS, Failure, Job, Needs, Part
from .programs import run, tell
from .python import build as python_build
from .python import fetch as python_fetch

Recipe = Callable[[Job, Part], None]

# These have a network and the user's credentials, and must run no package's code. Only Maven's cannot help it.
FETCH: dict[str, Recipe] = {
    "go": go.fetch,
    "maven": maven.fetch,
    "node": node.fetch,
    "python": python_fetch.fetch,
    "rust": rust.fetch,
}
# These have the project's source.
INSTALL: dict[str, Recipe] = {"node": node.install, "python": python_build.install}

CERTIFICATE_VARIABLES = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
)
SHOWN_LINES = 30
# A sandbox resolves only its own name.
NAME_SERVICES = Path("/etc/nsswitch.conf")


def set_environment(job: Job) -> None:
    HOME.mkdir()
    os.environ.clear()
    os.environ.update(job.environment if job.step == "install" else {"PATH": f"{TOOLCHAINS}/bin:/usr/sbin:/usr/bin"})
    os.environ.update(job.variables, HOME=str(HOME), LANG="C.UTF-8", CI="true", NO_COLOR="1", GIT_TERMINAL_PROMPT="0")
    CERTIFICATES.write_text(Path(ssl.get_default_verify_paths().openssl_cafile).read_text() + "\n" + job.certificates)
    os.environ.update(dict.fromkeys(CERTIFICATE_VARIABLES, str(CERTIFICATES)))
    job.write_setting("netrc", HOME / ".netrc")


def work(job: Job) -> None:
    if job.step == "toolchain":
        toolchains.install(job)
        return
    if job.step == "fetch":
        for part in job.parts:
            FETCH[part.ecosystem](job, part)
    else:
        with workspace.keeping_what_is_generated():
            for part in job.parts:
                if part.ecosystem in INSTALL:
                    INSTALL[part.ecosystem](job, part)
    # A Pod's programs run as another user.
    run("find", PROJECT, "!", "-type", "l", "!", "-perm", "-444", "-exec", "chmod", "a+rX", "{}", "+")


def report(job: Job, markers: credentials.CacheMarkers) -> None:
    name_services = NAME_SERVICES.read_text()
    try:
        try:
            NAME_SERVICES.write_text(name_services.replace("hosts: files loopback", "hosts: files dns"))
            set_environment(job)
            work(job)
        finally:
            NAME_SERVICES.write_text(name_services)
            markers.clear_cache()
            markers.remove()
        credentials.require_none_in_image()
        tell("done", True)
    except Needs as needs:
        tell("needs", needs.facts)
    except Failure as failure:
        output = ["  " + line for line in failure.output.splitlines()[-SHOWN_LINES:]]
        tell("failed", "\n".join(filter(None, [failure.what, *output, failure.advice])))
    except Exception:
        tell("failed", "A step broke off:\n" + traceback.format_exc())


def main() -> None:
    (BUILD / "started").touch()
    job = Job.read()
    credentials.note(job)
    markers = credentials.CacheMarkers()
    end: SimpleQueue[object] = SimpleQueue()
    signal.signal(signal.SIGTERM, lambda number, _: end.put(number))
    threading.Thread(target=lambda: end.put(sys.stdin.buffer.read()), daemon=True).start()
    worker = threading.Thread(target=report, args=(job, markers), daemon=True)
    worker.start()
    end.get()
    if worker.is_alive():
        # The markers stay, since an installer may still be writing.
        markers.clear_cache()
    os._exit(0)
