"""Keeps what a spare loads in large pages. A run's reply waits for its exit, and Linux frees those much sooner."""

from __future__ import annotations

import os
import sys

MADV_COLLAPSE = 25
LARGE_PAGE = 2 << 20
# Python keeps objects of up to 512 bytes in arenas of 1 MiB, and gives an arena back when it is empty.
SMALL_OBJECT = 512
LEAST_OBJECTS_PER_ARENA = 1900


def make_room(size: int) -> list[bytes]:
    """Has Python take that much memory in one stretch, and returns the few objects that keep it from giving it back.

    Taken as the libraries load, it would lie in pieces between their code, each too small for a large page.
    """
    length = SMALL_OBJECT - sys.getsizeof(b"")
    filling = [b""] * (size // SMALL_OBJECT)  # a list that grew would come between the arenas
    for index in range(len(filling)):
        filling[index] = bytes(length)
    return filling[::LEAST_OBJECTS_PER_ARENA]


def gather(room: list[bytes]) -> None:
    """Gives back what is unused of the room, and asks for large pages for the rest. Linux declines before 6.1."""
    pages = {id(holder) // LARGE_PAGE for holder in room}
    room.clear()
    ctypes = sys.modules.get("ctypes")  # numpy has loaded it
    if ctypes is None or not os.path.exists("/proc/self/maps"):
        return
    madvise = ctypes.CDLL(None).madvise
    for page in pages | heap_pages():
        madvise(ctypes.c_void_p(page * LARGE_PAGE), ctypes.c_size_t(LARGE_PAGE), MADV_COLLAPSE)


def heap_pages() -> set[int]:
    """Where the larger objects are."""
    pages: set[int] = set()
    with open("/proc/self/maps", "rb") as mappings:
        for line in mappings:
            if line.endswith(b"[heap]\n"):
                start, end = (int(address, 16) for address in line.split()[0].split(b"-"))
                pages.update(range(start // LARGE_PAGE, end // LARGE_PAGE))
    return pages
