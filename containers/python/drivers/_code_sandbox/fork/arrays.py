"""Pickles numpy's arrays so that those which share memory go on sharing it.

numpy itself pickles each array as a copy. Here a *root*, the array whose memory the others use, is sent once, and a
view is sent as a place in it. The roots' bytes follow the pickles, and the fork reads them straight into new arrays.
"""

from __future__ import annotations

import array as typed_arrays
import importlib
import mmap
import sys
from typing import Any, BinaryIO

from _code_sandbox.fork.reduction import Budget, Reduced, WouldDiffer
from _code_sandbox.fork.stream import fill_array

# Each is compared with all before it.
MOST_COPIES_FROM_ONE_ROOT = 1000


class Arrays:
    """The arrays of one stream. A root that does not fit is left behind, and views of it that are apart are copied."""

    def __init__(self, budget: Budget, roots_left_behind: set[int]) -> None:
        self.budget = budget
        self.roots_left_behind = roots_left_behind
        # By id: an array, its bytes, and their distance from the end of the stream.
        self.stored: dict[int, tuple[Any, Any, int]] = {}
        self.copied: list[tuple[Any, Any]] = []  # each a root and a view of it

    def mark(self) -> tuple[int, int]:
        return len(self.stored), len(self.copied)

    def forget_since(self, mark: tuple[int, int]) -> None:
        while len(self.stored) > mark[0]:
            self.stored.popitem()
        del self.copied[mark[1]:]

    def write_bytes(self, stream: BinaryIO) -> None:
        for _, content, _ in reversed(self.stored.values()):
            stream.write(content)

    def reduce(self, array: Any) -> Any:
        numpy = sys.modules["numpy"]
        root, owner = origin(array)
        if isinstance(owner, mmap.mmap) or hasattr(owner, "_b_base_") or hasattr(owner, "data_ptr"):
            raise WouldDiffer("its memory is a file's, or that of a ctypes object or a tensor")
        if array.nbytes == 0 or type(array).__name__ == "MaskedConstant":
            return NotImplemented
        if isinstance(owner, (bytearray, typed_arrays.array)):
            return reduce_view(array, owner, numpy.frombuffer(owner, "u1"))
        if id(root) in self.stored or self.can_carry(root):
            return self.reduce_whole(array, plain(array)) if array is root else reduce_view(array, root, root)
        if array.nbytes > self.budget.room:
            raise MemoryError
        self.require_apart(root, array)
        return self.reduce_whole(array, numpy.asarray(array, order="C"))

    def can_carry(self, root: Any) -> bool:
        return id(root) not in self.roots_left_behind and root.nbytes <= self.budget.room and has_no_gaps(root)

    def require_apart(self, root: Any, view: Any) -> None:
        others = [other for its_root, other in self.copied if its_root is root and other is not view]
        overlaps = sys.modules["numpy"].may_share_memory
        if len(self.copied) == MOST_COPIES_FROM_ONE_ROOT or any(overlaps(view, other) for other in others):
            raise WouldDiffer("it shares memory with another view of an array that is too large")
        self.roots_left_behind.add(id(root))
        self.copied.append((root, view))

    def reduce_whole(self, array: Any, content: Any) -> Any:
        items = content.ravel("K")
        layout = (type(array), content.shape, content.dtype, content.strides)
        if content.dtype.hasobject:
            return new_array, (*layout, None), state_of(array, Reduced(items.__reduce__())), None, None, set_state
        if id(array) not in self.stored:
            self.budget.spend(items.nbytes)
            distance = next(reversed(self.stored.values()))[2] if self.stored else 0
            self.stored[id(array)] = (array, items.view("u1").data, distance + items.nbytes)
        return new_array, (*layout, self.stored[id(array)][2]), state_of(array), None, None, set_state


def origin(array: Any) -> tuple[Any, object]:
    """The last array in the chain of bases, and the object that it has its memory from, if any."""
    root, owner = array, array.base
    while True:
        if isinstance(owner, sys.modules["numpy"].ndarray):
            root, owner = owner, owner.base
        elif isinstance(owner, memoryview):
            owner = owner.obj
        elif hasattr(owner, "__array_interface__") and hasattr(owner, "base"):  # as as_strided makes
            owner = owner.base
        else:
            return root, owner


def plain(array: Any) -> Any:
    """Without the methods of a subclass, such as a masked array's."""
    ndarray = sys.modules["numpy"].ndarray
    return array if type(array) is ndarray else ndarray.view(array, ndarray)


def has_no_gaps(array: Any) -> bool:
    if array.flags.forc:
        return True
    axes = sorted(range(array.ndim), key=lambda axis: -array.strides[axis])
    return bool(plain(array).transpose(axes).flags.c_contiguous)


def reduce_view(view: Any, owner: object, memory: Any) -> Any:
    offset = view.__array_interface__["data"][0] - memory.__array_interface__["data"][0]
    layout = (type(view), view.shape, view.dtype, view.strides)
    return new_view, (*layout, owner, offset), state_of(view), None, None, set_state


def state_of(array: Any, items: object = None) -> Any:
    """None, which saves the call of set_state, if there is nothing to set."""
    attributes = getattr(array, "__dict__", None)
    writeable = array.flags.writeable
    return None if items is None and writeable and not attributes else (items, attributes, writeable)


def new_array(kind: Any, shape: Any, dtype: Any, strides: Any, distance: int | None) -> Any:
    array = importlib.import_module("numpy").ndarray.__new__(kind, shape, dtype, strides=strides)
    if distance is not None:
        fill_array(plain(array), distance)
    return array


def new_view(kind: Any, shape: Any, dtype: Any, strides: Any, owner: Any, offset: int) -> Any:
    ndarray = importlib.import_module("numpy").ndarray
    if not isinstance(owner, ndarray):
        return ndarray.__new__(kind, shape, dtype, owner, offset, strides)
    writeable = owner.flags.writeable
    owner.flags.writeable = True  # the view may be, although its root no longer is
    view = ndarray.__new__(kind, shape, dtype, owner if owner.flags.forc else plain(owner).ravel("K"), offset, strides)
    owner.flags.writeable = writeable
    return view


def set_state(array: Any, state: tuple[Any, Any, bool]) -> None:
    items, attributes, writeable = state
    if items is not None:
        plain(array).ravel("K")[...] = items
    if attributes:
        vars(array).update(attributes)
    array.flags.writeable = writeable
