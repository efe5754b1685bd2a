"""The drivers' late imports, which a file of the user's such as token.py or json.py must not stand in for."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from typing import Any


def own_module(name: str) -> Any:
    """Imports a module of the drivers or the image, and whatever that imports, as if the workspace were empty."""
    users_path = sys.path[:]
    sys.path[:] = [folder for folder in users_path if folder and not folder.startswith("/workspace")]
    try:
        __import__(name)
    finally:
        sys.path[:] = users_path
    return sys.modules[name]
