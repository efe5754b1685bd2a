"""The live Python interpreter: runs cells in one namespace, as a notebook does. See native/supervisor/protocol.h."""

from __future__ import annotations

import ast
import importlib
import inspect
import io
import itertools
import linecache
import os
import sys
import traceback
import types
from typing import Any

from sandbox_figures import Figures
from sandbox_preload import CODE_FD, TURNS_FD, preload

FLAGS = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)


class Notebook:
    def __init__(self) -> None:
        self.figures = Figures()
        self.loop: Any = None
        self.stdio = [os.dup(fd) for fd in range(3)]
        self.driver = sys.modules["__main__"]  # kept alive, since the user's module takes its name
        self.main = sys.modules["__main__"] = types.ModuleType("__main__")

    def run(self, source: str, name: str) -> int:
        """Returns the cell's exit code."""
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        importlib.invalidate_caches()  # files may have been written since the last cell
        self.restore_stdio()
        self.figures.sent.clear()
        try:
            self.show(self.evaluate(source, name))
            return 0
        except SystemExit as request:
            if request.code is None or isinstance(request.code, int):
                return (request.code or 0) & 0xFF
            print(request.code, file=sys.stderr)
        except BaseException as error:
            # The user's frames start at the cell; a syntax error has none.
            frames = error.__traceback__
            while frames is not None and not frames.tb_frame.f_code.co_filename.startswith("<cell "):
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames)
        return 1

    def restore_stdio(self) -> None:
        """Undoes what earlier cells closed, as `open(0).read()` does, or wrapping sys.stdout twice."""
        for fd, saved in enumerate(self.stdio):
            os.dup2(saved, fd)
        sys.stdin = open(0, encoding="utf-8", closefd=False)
        for fd, name in ((1, "stdout"), (2, "stderr")):
            if getattr(getattr(sys, name), "closed", False):
                raw = open(fd, "wb", buffering=0, closefd=False)
                setattr(sys, name, io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True))

    def evaluate(self, source: str, name: str) -> object:
        """Runs the cell, and returns the value of its last expression. Nothing runs unless all of it compiles."""
        tree = ast.parse(source, name)
        last = tree.body[-1] if tree.body else None
        parts: list[tuple[Any, str]] = [(tree, "exec")]
        if isinstance(last, ast.Expr) and not source.rstrip().endswith(";"):
            tree.body.pop()
            parts.append((ast.Expression(last.value), "eval"))
        value = None
        for code in [compile(part, name, mode, FLAGS, dont_inherit=True) for part, mode in parts]:
            value = eval(code, self.main.__dict__)
            if code.co_flags & inspect.CO_COROUTINE:
                import asyncio

                self.loop = self.loop or asyncio.new_event_loop()
                value = self.loop.run_until_complete(value)
        return value

    def show(self, value: object) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is None or not isinstance(value, pyplot.Figure):
            sys.displayhook(value)
        elif not pyplot.fignum_exists(getattr(value, "number", -1)):
            self.figures.send(value)  # one of an earlier cell; an open one is sent with the others

    def serve(self) -> None:
        owner = os.getpid()
        preload()
        for number in itertools.count(1):
            if not os.read(TURNS_FD, 1):
                return
            code = self.run(os.pread(CODE_FD, os.fstat(CODE_FD).st_size, 0).decode(), f"<cell {number}>")
            self.figures.send_open()
            for stream in (sys.stdout, sys.stderr):
                if stream is not None and not getattr(stream, "closed", False) and hasattr(stream, "flush"):
                    stream.flush()
            if os.getpid() != owner:  # a child that the cell forked has reached the cell's end
                os._exit(code)
            os.write(TURNS_FD, bytes([code]))


if __name__ == "__main__":
    os.set_inheritable(CODE_FD, False)
    os.set_inheritable(TURNS_FD, False)
    sys.path[0] = os.getcwd()
    sys.argv = [""]
    Notebook().serve()
