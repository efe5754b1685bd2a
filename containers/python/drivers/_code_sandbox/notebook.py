"""The live Python interpreter: runs cells in one namespace, as a notebook does. See native/supervisor/protocol.h."""

from __future__ import annotations

import importlib
import io
import linecache
import os
import sys

from _code_sandbox import display as sandbox_display
from _code_sandbox import helpers as sandbox_helpers
from _code_sandbox.imports import reloading as sandbox_reloading
from _code_sandbox import session as sandbox_session
from _code_sandbox.evaluation import evaluate, hide_driver_frames, put_drivers_last
from _code_sandbox.figures import Figures
from _code_sandbox.interrupts import Interrupts
from _code_sandbox.libraries import locate_missing_module
from _code_sandbox.preload import CODE_FD, SERVICE_TURN, TURNS_FD, preload

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from collections.abc import Callable

INTERRUPTED_EXIT_CODE = 130


class Notebook:
    def __init__(self, figures: Figures) -> None:
        os.set_inheritable(CODE_FD, False)
        os.set_inheritable(TURNS_FD, False)
        sys.argv = [""]
        self.interrupts = Interrupts()
        self.figures = figures
        sandbox_helpers.install()
        sandbox_reloading.install()
        self.cell_count = 0
        self.stdio = [os.dup(fd) for fd in range(3)]
        self.driver = sys.modules["__main__"]  # kept alive, since the user's module takes its name
        self.main = sys.modules["__main__"] = type(sys)("__main__")

    def run_cell(self, source: str) -> int:
        self.cell_count += 1
        name = f"<cell {self.cell_count}>"
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        self.figures.sent.clear()
        code = self.attempt(lambda: self.evaluate_cell(source, name))
        if self.interrupts.happened:
            self.figures.close_open()  # drawing could take longer than the supervisor waits
            return code
        drawing_code = self.attempt(self.figures.send_open)
        return code or drawing_code

    def evaluate_cell(self, source: str, name: str) -> None:
        sandbox_helpers.recover()
        sandbox_reloading.find_changes()
        for action in sandbox_session.before_cell:
            action()
        value = evaluate(source, name, vars(self.main))
        if not self.figures.is_open(value):  # an open figure is sent with the others, in their order
            sandbox_display.show_value(value)
        for action in sandbox_session.after_cell:
            action()

    def run_service(self, source: str) -> int:
        """Runs code of the server's own, which leaves no trace among the cells. It gets the true output streams."""
        users_streams = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = open_output(1), open_output(2)
        try:
            return self.attempt(lambda: exec(compile(source, "<service>", "exec", dont_inherit=True), {}), quiet=True)
        finally:
            sys.stdout, sys.stderr = users_streams

    def attempt(self, action: Callable[[], object], quiet: bool = False) -> int:
        """Returns the exit code. SIGINT has an effect only in here. If `quiet`, a failure prints no traceback."""
        try:
            try:
                self.interrupts.armed = True
                action()
            finally:
                self.interrupts.armed = False
            return 0
        except BaseException as error:
            self.interrupts.armed = False  # the interrupt may have come just before the line above
            return 1 if quiet and not isinstance(error, SystemExit) else self.report(error)

    def report(self, error: BaseException) -> int:
        if getattr(sys.stderr, "closed", False):
            sys.stderr = open_output(2)
        if not isinstance(error, SystemExit):
            import traceback

            hide_driver_frames(error)
            traceback.print_exception(type(error), error, error.__traceback__)
            locate_missing_module(error)
            return INTERRUPTED_EXIT_CODE if self.interrupts.happened else 1
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 0xFF
        print(error.code, file=sys.stderr)
        return 1

    def restore_stdio(self) -> None:
        """Undoes what earlier cells closed, as `open(0).read()` does, or wrapping sys.stdout twice."""
        for fd, saved in enumerate(self.stdio):
            os.dup2(saved, fd)
        sys.stdin = open(0, encoding="utf-8", closefd=False)
        for fd, name in ((1, "stdout"), (2, "stderr")):
            if getattr(getattr(sys, name), "closed", False):
                setattr(sys, name, open_output(fd))

    def take_turn(self, turn: bytes) -> int:
        self.interrupts.begin_cell()
        source = os.pread(CODE_FD, os.fstat(CODE_FD).st_size, 0).decode()
        importlib.invalidate_caches()  # files may have been written since the last cell
        self.restore_stdio()
        code = self.run_service(source) if turn == SERVICE_TURN else self.run_cell(source)
        if self.interrupts.happened:
            self.interrupts.stop_new_threads()
        for stream in (sys.stdout, sys.stderr):
            if stream is not None and not getattr(stream, "closed", False) and hasattr(stream, "flush"):
                stream.flush()
        return code

    def take_turns(self, turn: bytes) -> None:
        owner = os.getpid()
        while turn:
            code = self.take_turn(turn)
            if os.getpid() != owner:  # a child that the cell forked has reached the cell's end
                os._exit(code)
            os.write(TURNS_FD, bytes([code]))
            turn = os.read(TURNS_FD, 1)


def open_output(fd: int) -> io.TextIOWrapper:
    raw = open(fd, "wb", buffering=0, closefd=False)
    return io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)


def serve() -> None:
    put_drivers_last()
    figures = Figures()
    sandbox_display.install(figures)
    notebook = Notebook(figures)
    preload()
    notebook.take_turns(os.read(TURNS_FD, 1))


def take_over(figures: Figures, turn: bytes) -> None:
    """Makes the live interpreter out of one that waited for a snippet, and has read its first turn."""
    Notebook(figures).take_turns(turn)
