"""Moves a spare interpreter's heap into huge pages.

Most of a short one-shot run is the kernel freeing the preloaded libraries page by page, and a huge page counts as one.
"""

from __future__ import annotations

import ctypes
import mmap

HUGE_PAGE = 2 << 20
MADV_COLLAPSE = 25
# A stretch that is mostly untouched would take more memory as a huge page.
LEAST_RESIDENT_SHARE = 0.75


def collapse_heap() -> None:
    """Changes nothing where the kernel cannot: before Linux 6.1, and under gVisor."""
    libc = ctypes.CDLL(None)
    resident = (ctypes.c_ubyte * (HUGE_PAGE // mmap.PAGESIZE))()
    for start, end in heap_ranges():
        for address in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
            stretch = ctypes.c_void_p(address), ctypes.c_size_t(HUGE_PAGE)
            if libc.mincore(*stretch, resident) == 0 and sum(resident) >= LEAST_RESIDENT_SHARE * len(resident):
                libc.madvise(*stretch, MADV_COLLAPSE)


def heap_ranges() -> list[tuple[int, int]]:
    ranges = []
    with open("/proc/self/maps", "rb") as maps:
        for line in maps:
            addresses, access, _offset, _device, _inode, *name = line.split()
            if access == b"rw-p" and name in ([], [b"[heap]"]):
                start, end = addresses.split(b"-")
                ranges.append((int(start, 16), int(end, 16)))
    return ranges
