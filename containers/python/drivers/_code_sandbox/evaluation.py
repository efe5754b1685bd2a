"""Runs a cell or a snippet, and reports its failure in the user's own lines."""

from __future__ import annotations

import _ast  # all that is needed of `ast`, which is slow to import
import os
import sys

TYPE_CHECKING = False  # spares every run the import of typing
if TYPE_CHECKING:
    from types import CodeType, TracebackType
    from typing import Any

ALLOW_AWAIT = getattr(_ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
CO_COROUTINE = 0x80
DRIVERS = os.path.dirname(os.path.dirname(__file__)) + "/"


def put_drivers_last() -> None:
    """The workspace takes their place."""
    drivers = DRIVERS.rstrip("/")
    sys.path[:] = [os.getcwd(), *(folder for folder in sys.path if folder != drivers)]


def compile_tree(source: str, name: str) -> Any:
    return compile(source, name, "exec", _ast.PyCF_ONLY_AST | ALLOW_AWAIT, dont_inherit=True)


def parse(source: str, name: str) -> Any:
    try:
        tree = compile_tree(source, name)
    except SyntaxError:
        tree = None
    if tree is not None and "get_ipython()." not in source:
        return tree
    from _code_sandbox import magics as sandbox_magics

    if tree is not None and sandbox_magics.has_ipython():  # as in a notebook that was exported as a script
        sandbox_magics.shell()
    return tree or sandbox_magics.parse_notebook_code(source, name)


def evaluate(source: str, name: str, variables: dict[str, Any]) -> object:
    """Returns the value of the last expression. Nothing runs unless all of the code compiles."""
    tree = parse(source, name)
    last = tree.body[-1] if tree.body else None
    parts: list[tuple[Any, str]] = [(tree, "exec")]
    if isinstance(last, _ast.Expr) and not source.rstrip().endswith(";"):
        tree.body.pop()
        parts.append((sys.modules["_ast"].Expression(last.value), "eval"))
    codes: list[CodeType] = [compile(part, name, mode, ALLOW_AWAIT, dont_inherit=True) for part, mode in parts]
    if any(code.co_flags & CO_COROUTINE for code in codes):
        from _code_sandbox import awaiting as sandbox_await

        return sandbox_await.run(evaluate_in_loop(codes, variables))
    value = None
    for code in codes:
        value = eval(code, variables)
    return value


async def evaluate_in_loop(codes: list[CodeType], variables: dict[str, Any]) -> object:
    value = None
    for code in codes:
        value = await eval(code, variables) if code.co_flags & CO_COROUTINE else eval(code, variables)
    return value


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
        in_machinery = file.startswith(DRIVERS) or "/IPython/core/" in file or in_machinery and is_machinery(file)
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
