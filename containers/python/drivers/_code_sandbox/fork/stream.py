"""The stream from which variables are loaded: a file in memory, on standard input.

The arrays' bytes are at its end, the first array's last. They are cut off as they are read, so that the arrays get the
memory which the stream had. A stream can therefore be loaded only once.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

from _code_sandbox.fork.pages import small_pages

STREAM_FD = 0
# The stream is cut once this much has been read. It is also the size from which numpy asks for large pages.
PIECE_BYTES = 4 << 20


class ArrayBytes:
    def __init__(self, stream_size: int) -> None:
        self.whole_size = self.size = self.end_of_unread = stream_size
        # By their bytes' distance from the end. Pickle makes an array twice if its class or its dtype refers to it.
        self.filled: dict[int, Any] = {}

    def fill(self, array: Any, distance_from_end: int) -> None:
        content = bytes_of(array)
        if distance_from_end in self.filled:
            content[:] = bytes_of(self.filled[distance_from_end])
        elif len(content) < PIECE_BYTES:
            self.move(content, self.whole_size - distance_from_end)
        else:
            with small_pages():
                for offset in reversed(range(0, len(content), PIECE_BYTES)):
                    self.move(content[offset:offset + PIECE_BYTES], self.whole_size - distance_from_end + offset)
        self.filled[distance_from_end] = array

    def move(self, piece: memoryview, position: int) -> None:
        read_into(piece, position)
        if position + len(piece) == self.end_of_unread:  # otherwise bytes follow that may still be wanted
            self.end_of_unread = position
        if self.size - self.end_of_unread >= PIECE_BYTES:
            self.size = self.end_of_unread
            os.ftruncate(STREAM_FD, self.size)


# Of the stream that is being loaded. The pickles call `arrays.new_array`, which cannot be handed them.
array_bytes = ArrayBytes(0)


@contextlib.contextmanager
def open_stream() -> Iterator[BinaryIO]:
    global array_bytes
    array_bytes = ArrayBytes(os.fstat(STREAM_FD).st_size)
    try:
        with open(STREAM_FD, "rb", closefd=False) as stream:
            yield stream
    finally:
        array_bytes = ArrayBytes(0)


def fill_array(array: Any, distance_from_end: int) -> None:
    array_bytes.fill(array, distance_from_end)


def bytes_of(array: Any) -> memoryview:
    return memoryview(array.ravel("K").view("u1"))


def read_into(unfilled: memoryview, position: int) -> None:
    while unfilled:
        count = os.preadv(STREAM_FD, [unfilled], position)
        if count == 0:
            raise EOFError
        unfilled, position = unfilled[count:], position + count
