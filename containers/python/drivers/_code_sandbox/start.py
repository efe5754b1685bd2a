"""Makes this process the live interpreter or a one-shot run."""

from __future__ import annotations

import os
import sys

from _code_sandbox import display, script, settings, spare
from _code_sandbox.channels import CODE_FD, SNIPPET_TURN, TURNS_FD, read_code
from _code_sandbox.figures import Figures
from _code_sandbox.imports.own import own_module
from _code_sandbox.places import DRIVERS


def prepare() -> Figures:
    sys.path[:] = [os.getcwd(), *(folder for folder in sys.path if folder != DRIVERS)]
    figures = Figures()
    display.install(figures)
    return figures


def first_turn() -> bytes:
    if settings.PENDING_TURN is not None:
        return bytes.fromhex(settings.PENDING_TURN)
    if settings.PRELOAD is None:
        return os.read(TURNS_FD, 1)
    spare.load(settings.PRELOAD.split())
    os.write(TURNS_FD, b"\0")
    turn = os.read(TURNS_FD, 1)
    if turn and spare.would_differ(script.read_source(sys.argv[1]) if turn == SNIPPET_TURN else read_code()):
        spare.start_afresh(turn)
    return turn


def serve_cells() -> None:
    figures = prepare()
    notebook = own_module("_code_sandbox.notebook")
    turn = first_turn()
    notebook.Notebook(figures).take_turns(turn)


def serve_snippet() -> None:
    """The snippet's file is the first argument."""
    figures = prepare()
    if settings.PRELOAD is not None or settings.PENDING_TURN is not None:
        turn = first_turn()
        if turn != SNIPPET_TURN:  # the spare has become a session
            own_module("_code_sandbox.notebook").Notebook(figures).take_turns(turn)
            return
        os.close(TURNS_FD)
        os.close(CODE_FD)
    del sys.argv[0]
    script.run(sys.argv[0], figures)
