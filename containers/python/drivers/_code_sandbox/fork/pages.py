"""Has a large array filled in small pages of memory, although numpy asks the kernel for large ones.

A virtual machine may give its free large pages back to its host. Getting them again takes five times as long as filling
small ones. numpy's request stands, so the kernel can join the pages later.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from _code_sandbox.imports.own import own_module

PR_SET_THP_DISABLE = 41
PR_GET_THP_DISABLE = 42


@contextlib.contextmanager
def small_pages() -> Iterator[None]:
    were_on = prctl(PR_GET_THP_DISABLE) == 0
    if were_on:
        prctl(PR_SET_THP_DISABLE, 1)
    try:
        yield
    finally:
        if were_on:
            prctl(PR_SET_THP_DISABLE, 0)


def prctl(option: int, value: int = 0) -> int:
    """-1 if it cannot be done."""
    try:
        ctypes = own_module("ctypes")
    except ImportError:  # a Python can be built without it
        return -1
    return int(ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))
