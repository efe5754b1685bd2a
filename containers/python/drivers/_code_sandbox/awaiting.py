"""The event loop behind top-level `await`. It lasts from cell to cell, and runs while one awaits."""

from __future__ import annotations

import asyncio
import contextvars
import gc
import inspect
import sys
import traceback
import types
from collections.abc import Coroutine
from typing import Any

CANCEL_SECONDS = 0.3

loop = asyncio.new_event_loop()
# Callbacks inherit it, which tells whose they are.
owner: contextvars.ContextVar[object] = contextvars.ContextVar("owner")


def run(coroutine: Coroutine[Any, Any, object]) -> object:
    earlier_tasks = asyncio.all_tasks(loop)
    earlier_callbacks = set(callbacks())
    token = owner.set(coroutine)
    if sys.version_info >= (3, 11):
        # A task gets a copy of the context, so what it set, such as decimal's precision, would be lost. Only a token
        # leads to the thread's own context.
        context = next(one for one in gc.get_referents(token) if isinstance(one, contextvars.Context))
        task = loop.create_task(coroutine, context=context)
    else:
        ended: list[contextvars.Context] = []
        task = loop.create_task(noting_context(coroutine, ended))
    try:
        return loop.run_until_complete(task)
    except KeyboardInterrupt as interrupt:
        waiting = not task.done()
        where = awaiting_frames(coroutine)
        cancel(asyncio.all_tasks(loop) - earlier_tasks | {task}, coroutine, earlier_callbacks)
        if waiting and not raised_in_task(interrupt):
            interrupt.__traceback__ = where
        raise
    finally:
        if sys.version_info < (3, 11) and ended:
            for variable, value in ended[0].items():
                variable.set(value)
        owner.reset(token)


async def noting_context(coroutine: Coroutine[Any, Any, object], ended: list[contextvars.Context]) -> object:
    try:
        return await coroutine
    finally:
        ended.append(contextvars.copy_context())


def callbacks() -> list[Any]:
    return [*vars(loop)["_scheduled"], *vars(loop)["_ready"]]


def raised_in_task(interrupt: BaseException) -> bool:
    flags = (frame.f_code.co_flags for frame, _ in traceback.walk_tb(interrupt.__traceback__))
    return any(flag & inspect.CO_COROUTINE for flag in flags)


def awaiting_frames(coroutine: Any) -> types.TracebackType | None:
    """A traceback of where the coroutine waits. The interrupt's own shows only the event loop."""
    frames = []
    while getattr(coroutine, "cr_frame", None) is not None:
        frames.append(coroutine.cr_frame)
        coroutine = coroutine.cr_await
    where = None
    for frame in reversed(frames):
        where = types.TracebackType(where, frame, frame.f_lasti, frame.f_lineno)
    return where


def cancel(tasks: set[asyncio.Task[Any]], coroutine: object, earlier_callbacks: set[Any]) -> None:
    """Gives the tasks a moment for their `finally` blocks, and drops the callbacks that they leave."""
    for task in tasks:
        task.cancel()
    try:
        loop.run_until_complete(asyncio.wait(tasks, timeout=CANCEL_SECONDS))
    finally:
        for handle in set(callbacks()) - earlier_callbacks:
            if not handle.cancelled() and handle._context.get(owner, None) is coroutine:
                handle.cancel()
        for task in tasks:
            if task.done() and not task.cancelled():
                task.exception()  # or asyncio would report it in a later cell
            setattr(task, "_log_destroy_pending", False)
