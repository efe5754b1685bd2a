"""TOML files. The standard library only reads them."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

from .job import WORKSPACE, Failure, read


def parse(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Failure(f"{name} is not valid TOML: {error}.", "Mend it, and run prepare again.") from None


def load(file: Path) -> dict[str, Any]:
    return parse(read(file), str(file).removeprefix(f"{WORKSPACE}/"))


def table(fields: dict[str, Any], path: str) -> Any:
    """The value at a dotted path, or an empty table."""
    for key in path.split("."):
        fields = fields.get(key, {})
    return fields


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def dump(fields: dict[str, Any]) -> str:
    return "".join(f"{json.dumps(key)} = {inline(value)}\n" for key, value in fields.items())
