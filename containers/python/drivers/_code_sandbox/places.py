"""Tells the user's files from the image's and the drivers'."""

from __future__ import annotations

import os

WORKSPACE = "/workspace"
SCRATCH = "/tmp"
DRIVERS = os.path.dirname(os.path.dirname(__file__))


def is_within(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def is_users(path: str) -> bool:
    """All else is read-only, and so the image's."""
    return not path.startswith("/") or is_within(path, WORKSPACE) or is_within(path, SCRATCH)


def is_users_source(path: str) -> bool:
    """As opposed to a library that the user has installed, or code that has no file."""
    return is_users(path) and "/site-packages/" not in path and path[:1] not in ("", "<")
