"""Keeps the user's credentials out of the log, the image and the download caches."""

from __future__ import annotations

import base64
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

from .job import BUILD, CACHE, Failure, Job

LOGIN = re.compile(r"(?<=://)([^/\s:@]*)(?::([^/\s]*))?@")
SECRET_VARIABLE = re.compile("(?i)token|password|secret|auth")
SECRET_SETTING = re.compile(
    r"""(?i)(?:(?:token|_auth|password|authident)["']?\s*[=:]\s*["']?|\bpassword\s+|<(?:password|passphrase)>|/t/"""
    r"""|\b(?:bearer|basic)\s+)(?!(?:bearer|basic)\s)([^\s"'<]+?)(?=[\s"'<]|/conda-forge|$)"""
)
SHORTEST_HIDDEN = 6
# A shorter password can be a word that packages hold anyway. It is searched for only as a part of a login.
SHORTEST_SEARCHED = 16

secrets: set[str] = set()
logins: set[str] = set()


def note(job: Job) -> None:
    secrets.update(value for name, value in job.variables.items() if SECRET_VARIABLE.search(name))
    for text in (*job.variables.values(), *job.settings.values()):
        secrets.update(SECRET_SETTING.findall(text))
        for user, password in LOGIN.findall(text):
            secrets.update((password or user, unquote(password or user)))
            if password:
                logins.update(
                    (f"{user}:{password}@", base64.b64encode(unquote(f"{user}:{password}").encode()).decode())
                )


def hide(text: str) -> str:
    for secret in sorted(secrets | logins, key=len, reverse=True):
        if len(secret) >= SHORTEST_HIDDEN:
            text = text.replace(secret, "****")
    return LOGIN.sub("****@", text)


def holders(folder: Path) -> list[Path]:
    """The files there that this step has written and that hold a credential."""
    searched = logins | {secret for secret in secrets if len(secret) >= SHORTEST_SEARCHED}
    if not searched:
        return []
    patterns = BUILD / "credentials"
    patterns.write_text("\n".join(line for secret in searched for line in secret.splitlines() if line))
    search = ["rg", "--files-with-matches", "--null", "--text", "--fixed-strings", "--file", str(patterns)]
    new_files = ["find", str(folder), "-xdev", "-type", "f", "-cnewer", str(BUILD / "started")]
    found = subprocess.run([*new_files, "-exec", *search, "{}", "+"], capture_output=True, text=True)
    return [Path(name) for name in found.stdout.split("\0") if name]


def clear_cache() -> None:
    for file in holders(CACHE):
        file.unlink(missing_ok=True)


def require_none_in_image() -> None:
    if found := holders(Path("/")):
        raise Failure(
            f"An installer wrote one of your credentials into {found[0]}, so no image was made.",
            "Give the credential in the installer's own settings, and not as a part of a package's address.",
        )
