"""What the rules for pickling share."""

from __future__ import annotations

import importlib
import pickle
from typing import Any


class WouldDiffer(pickle.PicklingError):
    """A copy of this object would not act as the object does."""


class Budget:
    """The bytes that the stream may still take."""

    def __init__(self, room: int) -> None:
        self.room = room

    def spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise MemoryError


class Reduced:
    """Is pickled as the given result of a __reduce__, so that one reduction can be an argument of another."""

    def __init__(self, reduction: Any) -> None:
        self.reduction = reduction

    def __reduce__(self) -> Any:
        return self.reduction


def module_attribute(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)
