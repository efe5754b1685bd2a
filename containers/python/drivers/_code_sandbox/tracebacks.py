"""Reports an uncaught exception in the user's own lines."""

from __future__ import annotations

from _code_sandbox.places import DRIVERS, is_within

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from types import TracebackType


def hide_driver_frames(error: BaseException) -> None:
    seen = set()
    pending: list[BaseException | None] = [error]
    while pending:
        link = pending.pop()
        if link is not None and id(link) not in seen:
            seen.add(id(link))
            link.__traceback__ = users_frames(link.__traceback__)
            pending += [link.__cause__, link.__context__]


def users_frames(frames: TracebackType | None) -> TracebackType | None:
    """Leaves out the drivers, and the machinery through which they reach the user's code."""
    first = last = None
    in_machinery = False
    while frames is not None:
        file = frames.tb_frame.f_code.co_filename
        in_machinery = is_within(file, DRIVERS) or "/IPython/core/" in file or in_machinery and is_machinery(file)
        if not in_machinery:
            if last is None:
                first = frames
            else:
                last.tb_next = frames
            last = frames
        frames = frames.tb_next
    if last is not None:
        last.tb_next = None
    return first


def is_machinery(file: str) -> bool:
    return any(part in file for part in ("/asyncio/", "/selectors.py", "/IPython/", "importlib", "/contextlib.py"))
