"""Turns notebook syntax into Python. Only a line that Python has refused is changed, and each keeps its number.

IPython does the work where the image has it. It is started for the first magic, so other code never pays for it.
"""

from __future__ import annotations

import importlib.util
import re
import sys
import textwrap
from typing import Any

from _code_sandbox.evaluation import compile_tree

MAGIC = re.compile(r"\s*(?:[%!?]|[\w., ]+=\s*[%!]|[\w.*]+\?\??\s*$|(?:pip3?|conda) install |(?:cd|ls|cat) [\w./~-])")
IGNORED = re.compile(r"\s*%(?:matplotlib|config\s+InlineBackend|(?:re)?load_ext\s+autoreload|autoreload)\b")
PIP = r"(?:(?:\S*python[\d.]*|\{sys\.executable\}) -m |uv )?pip3?"
INSTALL = re.compile(rf"\s*[%!]?\s*(?:{PIP}|conda|mamba)\s+(?:-\S+\s+)*install\b(.*)")
PACKAGE_TOOL = re.compile(r"\s*[%!]\s*(?:pip3?|conda|mamba)\b")
LOCAL_INSTALL = re.compile(r"\s(?:\.|/|-e\b|--no-index)|\.whl\b")


def has_ipython() -> bool:
    return importlib.util.find_spec("IPython") is not None


def shell() -> Any:
    from _code_sandbox import ipython as sandbox_ipython

    return sandbox_ipython.shell


def parse_notebook_code(source: str, name: str) -> Any:
    """Raises the SyntaxError of the first line that is neither Python nor a magic that can be run."""
    lines = re.split(r"\r\n?|\n", textwrap.dedent(source))
    first = next((number for number, line in enumerate(lines) if line.strip() and not line.startswith("#")), 0)
    if lines[first].startswith((">>> ", "In [", "%%")) and has_ipython():
        lines = shell().transform_cell("\n" * first + "\n".join(lines[first:])).split("\n")
    translated = set()
    while True:
        try:
            return compile_tree("\n".join(lines), name)
        except SyntaxError as error:
            number = (error.lineno or 0) - 1
            if number in translated or not 0 <= number < len(lines) or not translate(lines, number):
                raise
            translated.add(number)


def translate(lines: list[str], number: int) -> bool:
    if not MAGIC.match(lines[number]):
        return False
    last = number
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    magic = " ".join(line.rstrip("\\") for line in lines[number:last + 1])
    python = as_python(magic.strip())
    if python is not None:
        indentation = magic[: len(magic) - len(magic.lstrip())]
        lines[number:last + 1] = [indentation + python] + [""] * (last - number)
    return python is not None


def as_python(magic: str) -> str | None:
    if IGNORED.match(magic) and ("autoreload" not in magic or not has_ipython()):
        return "pass"
    install = INSTALL.match(magic)
    if install and not (LOCAL_INSTALL.search(install[1]) and has_ipython()):
        return f"__import__('_code_sandbox').magics.skip_install({install[1]!r})"
    if PACKAGE_TOOL.match(magic) and not ("pip" in magic and has_ipython()):
        return "__import__('_code_sandbox').magics.skip_install('')"
    if not has_ipython():
        return None
    python: str = shell().transform_cell(re.sub(r"^(?=(cd|ls|cat|pip3?) )", "%", magic))
    return python.strip()


def skip_install(arguments: str) -> None:
    """The rest of the code still runs, as it often needs only what is there. The server's hints look for this note."""
    words = re.sub(r"(?:#|&&|\||;|\s\d?>).*|\s(?:-[rcif]|--\S+-url|--channel)\s+\S+", "", arguments).split()
    names = [match[0] for match in (re.match(r"\w[\w.-]*", word.strip("'\"")) for word in words) if match]
    missing = [name for name in names if not is_installed(name)]
    state = " Missing: " + " ".join(missing) if missing else " All of it is installed already." if names else ""
    print(f"Note: nothing was installed, as the sandbox is offline.{state}", file=sys.stderr)


def is_installed(name: str) -> bool:
    try:
        from importlib.metadata import distribution

        return distribution(name) is not None
    except ImportError:  # which PackageNotFoundError is too
        return "." not in name and importlib.util.find_spec(name.replace("-", "_")) is not None
