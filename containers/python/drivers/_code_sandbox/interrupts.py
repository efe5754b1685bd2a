"""Ends the running cell at SIGINT, with the work that it started. Between cells the signal does nothing."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import time

from _code_sandbox.imports.watcher import after_import, is_users_file

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# The supervisor waits two seconds. A cell may need a second push, as `with executor:` waits for its threads.
SECOND_INTERRUPT_SECONDS = 0.7
NO_SHELL_STATUS = 127 << 8
MAIN_THREAD = _thread.get_ident()


class Interrupts:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.cell = 0
        self.armed = False
        self.happened = False
        self.earlier_threads: set[Any] = set()
        self.claim_signal()
        if hasattr(os, "posix_spawn"):
            setattr(os, "system", interruptible_system)
        after_import("polars", lambda _: self.claim_signal())

    def claim_signal(self) -> None:
        """Takes SIGINT back from a cell's own handler. One in C stays: polars stops its queries, and calls ours."""
        if _thread.get_ident() != MAIN_THREAD:
            return
        if signal.getsignal(signal.SIGINT) != self.on_signal:
            signal.signal(signal.SIGINT, self.on_signal)
        signal.siginterrupt(signal.SIGINT, True)  # or a blocked read would go on

    def begin_cell(self) -> None:
        """The caller sets `armed`, inside the block that catches the KeyboardInterrupt."""
        self.claim_signal()
        self.earlier_threads = running_threads()
        self.cell += 1
        self.happened = False

    def on_signal(self, *_: object) -> None:
        if os.getpid() != self.owner:  # a process that a cell forked
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.kill(os.getpid(), signal.SIGINT)
        if not self.armed:
            return
        if not self.happened:
            self.happened = True
            self.stop_new_threads()
            try:
                _thread.start_new_thread(self.interrupt_again, (self.cell,))
            except RuntimeError:
                pass  # the cell has used up the process limit
        raise KeyboardInterrupt

    def interrupt_again(self, cell: int) -> None:
        time.sleep(SECOND_INTERRUPT_SECONDS)
        if self.armed and self.cell == cell:
            signal.pthread_kill(MAIN_THREAD, signal.SIGINT)

    def stop_new_threads(self) -> None:
        """Ends the cell's threads that run the user's code, each at its next line. Libraries keep their helpers."""
        for thread in running_threads() - self.earlier_threads:
            if isinstance(thread, sys.modules["threading"].Timer):
                thread.cancel()
            cancel_queued_work(thread)
            if thread.ident != MAIN_THREAD and runs_users_code(sys._current_frames().get(thread.ident)):
                import ctypes

                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))


def interruptible_system(command: str | bytes) -> int:
    """Stands in for os.system, which ignores SIGINT until the command has ended."""
    try:
        return os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", command], os.environ), 0)[1]
    except FileNotFoundError:
        return NO_SHELL_STATUS


def running_threads() -> set[Any]:
    threading = sys.modules.get("threading")
    return set(threading.enumerate()) if threading else set()


def runs_users_code(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_code.co_filename.startswith("<cell ") or is_users_file(frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False


def cancel_queued_work(thread: Any) -> None:
    """If the thread is a ThreadPoolExecutor's, cancels what it has not begun."""
    queue = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", {}).get(thread)
    if queue is None:
        return
    from queue import Empty

    for _ in range(queue.qsize()):
        try:
            item = queue.get_nowait()
        except Empty:
            return
        if item is not None:
            item.future.cancel()
        queue.put(item)
