"""Ends the running cell at SIGINT, with the work that it started. Between cells the signal does nothing."""

from __future__ import annotations

import _thread
import os
import sys
import time

from _code_sandbox.channels import CODE_FD
from _code_sandbox.imports.own import own_module
from _code_sandbox.imports.watcher import after_import
from _code_sandbox.places import is_users_source

TYPE_CHECKING = False  # saves every run the import of typing
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# The built-in half of `signal`, whose other half imports a dozen modules.
signal: Any = __import__("_signal")

# The supervisor waits two seconds. A cell may need a second push, as `with executor:` waits for its threads.
SECOND_INTERRUPT_SECONDS = 0.7
NO_SHELL_STATUS = 127 << 8
MAIN_THREAD = _thread.get_ident()


class Interrupts:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.cell = 0
        self.code_size = 0
        self.armed = False
        self.happened = False
        self.is_service = False
        self.earlier_threads: set[Any] = set()
        self.claim_signal()
        if sys.version_info >= (3, 13):  # before, posix_spawn could not pass on what os.putenv has set
            setattr(os, "system", system)
        after_import("polars", lambda _: self.claim_signal())

    def claim_signal(self) -> None:
        """Takes SIGINT back from a cell's own handler. One in C stays: polars stops its queries, and calls ours."""
        if _thread.get_ident() != MAIN_THREAD:
            return
        if signal.getsignal(signal.SIGINT) != self.on_signal:
            signal.signal(signal.SIGINT, self.on_signal)
        signal.siginterrupt(signal.SIGINT, True)  # or a blocked read would go on

    def begin_cell(self, is_service: bool) -> None:
        """The caller sets `armed`, inside the block that catches the KeyboardInterrupt."""
        self.claim_signal()
        self.is_service = is_service
        self.earlier_threads = running_threads()
        self.code_size = os.fstat(CODE_FD).st_size
        self.cell += 1
        self.happened = False

    def on_signal(self, *_: object) -> None:
        if os.getpid() != self.owner:  # a process that a cell forked
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.kill(os.getpid(), signal.SIGINT)
        if not self.armed:
            return
        # The supervisor lengthens the code before its signal. Any other is the code's own, and stops nothing else.
        if not self.happened and os.fstat(CODE_FD).st_size != self.code_size:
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
        if self.is_service:
            return  # it starts none, so any new ones are the user's
        for thread in running_threads() - self.earlier_threads:
            if isinstance(thread, sys.modules["threading"].Timer):
                thread.cancel()
            cancel_queued_work(thread)
            if thread.ident != MAIN_THREAD and runs_users_code(sys._current_frames().get(thread.ident)):
                ctypes = own_module("ctypes")
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))


def system(command: Any) -> int:
    """Stands in for os.system, which ignores SIGINT until the command has ended."""
    text = os.fsencode(command)
    sys.audit("os.system", text)
    same_environment: Any = None
    try:
        return os.waitpid(os.posix_spawn("/bin/sh", [b"sh", b"-c", b"--", text], same_environment), 0)[1]
    except ChildProcessError:
        return -1  # as the C library does when SIGCHLD is ignored
    except OSError:
        return NO_SHELL_STATUS


def running_threads() -> set[Any]:
    threading = sys.modules.get("threading")
    return set(threading.enumerate()) if threading else set()


def runs_users_code(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_code.co_filename.startswith("<cell ") or is_users_source(frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False


def cancel_queued_work(thread: Any) -> None:
    """If the thread is a ThreadPoolExecutor's, cancels what it has not begun."""
    queue = getattr(sys.modules.get("concurrent.futures.thread"), "_threads_queues", {}).get(thread)
    if queue is None:
        return
    empty = own_module("queue").Empty
    for _ in range(queue.qsize()):
        try:
            item = queue.get_nowait()
        except empty:
            return
        if item is not None:
            item.future.cancel()
        queue.put(item)
