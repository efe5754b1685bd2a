"""Saves the cells' variables for a session that is kept, and loads them again, perhaps in another image.

The stream is a line of JSON with the variables' names, a line of JSON about the interpreter, and then a fork's stream.
It leaves in `pieces`, and comes back whole.
Saves stay on the user's disk, so later releases must load them: the modules and functions that a pickle names, such as
`arrays.new_array`, keep their names and arguments.
"""

from __future__ import annotations

import contextlib
import io
import json
import os
import pickle
import sys
import warnings
from importlib.util import MAGIC_NUMBER
from typing import Any, BinaryIO

from _code_sandbox import session
from _code_sandbox.channels import Channel, read_code
from _code_sandbox.fork import destination, surroundings
from _code_sandbox.fork.pickling import import_cloudpickle
from _code_sandbox.fork.pieces import PieceWriter
from _code_sandbox.fork.salvage import MISSING, SalvagingUnpickler
from _code_sandbox.fork.saving import Saving
from _code_sandbox.fork.stream import open_stream
from _code_sandbox.fork.variables import NOT_SAVED, RESULT_FD, VariableUnpickler, gaps
from _code_sandbox.places import WORKSPACE

# No cell can begin so.
SAVE_REQUEST = "\0save "
# Exit codes, which KeptVariables.java knows.
SAVED_BESIDE_THREADS = 2
NEEDS_SALVAGE = 3
CHANGES_A_FILE = ("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate")


class UnaskedSaving(Saving):
    """A variable whose pickling would change the workspace, as by flushing a buffer, is left out."""

    def __init__(self, variables: dict[str, object], budget: int, known_pieces: frozenset[str]) -> None:
        super().__init__(variables, [], budget, RESULT_FD)
        self.known_pieces = known_pieces

    def writer_for(self, output: BinaryIO) -> PieceWriter:
        return PieceWriter(output, self.known_pieces)

    def choose_and_write(self) -> None:
        if hasattr(sys, "addaudithook"):  # from Python 3.8
            sys.addaudithook(refuse_changes)
        super().choose_and_write()


def refuse_changes(event: str, arguments: tuple[Any, ...]) -> None:
    if event in CHANGES_A_FILE or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        for path in arguments[:2 if event == "os.rename" else 1]:
            if not isinstance(path, int) and os.path.realpath(os.fsdecode(path)).startswith(WORKSPACE + "/"):
                raise PermissionError("a save does not change the workspace")


def save() -> int:
    """The code holds the budget, the memory limit and the known pieces. Once it is gone, the server wants no more."""
    request = read_code()
    if not request.startswith(SAVE_REQUEST) or another_thread_computes():
        return NOT_SAVED
    _, budget, memory_limit, *known_pieces = request.split()
    destination.choose("")
    variables = session.user_variables()
    origin = {"bytecode": MAGIC_NUMBER.hex(), "environment": destination.first_environment()}
    opening = io.BytesIO()
    PieceWriter(opening).write(json_lines(gaps(list(variables)), origin))
    Channel(RESULT_FD).write(opening.getvalue())
    has_threads = "threading" in sys.modules and sys.modules["threading"].active_count() > 1
    saving = UnaskedSaving(variables, int(budget), frozenset(known_pieces))
    saved = saving.run(int(memory_limit), lambda: read_code() == request)
    return NOT_SAVED if not saved else SAVED_BESIDE_THREADS if has_threads else 0


def another_thread_computes() -> bool:
    """OpenBLAS stops its threads before a fork, which hangs or crashes a process that is using them."""
    threading = sys.modules.get("threading")
    for thread in threading.enumerate() if threading else ():
        task = getattr(thread, "native_id", None)
        with contextlib.suppress(OSError), open(f"/proc/self/task/{task}/stat", "rb") as file:
            if task != os.getpid() and file.read().rpartition(b")")[2].split()[0] == b"R":
                return True
    return False


def json_lines(*values: object) -> bytes:
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def send(line: object) -> None:
    Channel(RESULT_FD).write(json_lines(line))


def load(unwanted: list[int], salvaging: bool) -> None:
    """Reads the stream from standard input. A variable that a cell has set since stays as it is.

    Each variable's number is sent before it is loaded, so that the server can leave out one that ends the interpreter.
    If one only fails, the server sends the stream again to be salvaged.
    """
    with contextlib.suppress(ImportError):
        import_cloudpickle()
    with warnings.catch_warnings(), open_stream() as stream:
        warnings.simplefilter("ignore")
        stream.readline()
        origin = json.loads(stream.readline())
        plan = pickle.load(stream)
        same_python = origin["bytecode"] == MAGIC_NUMBER.hex()
        has_folder = surroundings.restore(adapted(plan["surroundings"], origin["environment"], same_python))
        if salvaging or unwanted or not same_python:
            values = salvage(stream, plan["carried"], unwanted, same_python)
        else:
            values = load_all(stream, plan["carried"])
        for name, value in values.items():
            vars(session.main).setdefault(name, value)
        surroundings.restore_generators(plan["surroundings"])
    send({**gaps([name for name in plan["all"] if name not in values]), "folder_missing": not has_folder})


def adapted(saved: dict[str, Any], first_environment: dict[str, str], same_python: bool) -> dict[str, Any]:
    """This sandbox's own search path and environment, with what the user's code did to the earlier one's."""
    own = destination.IMAGES_OWN
    same_image = same_python and all(folder in saved["path"] for folder in sys.path if folder.startswith(own))
    environment = dict(os.environ)
    for name in first_environment.keys() - saved["environment"].keys():
        environment.pop(name, None)
    for name, value in saved["environment"].items():
        if value != first_environment.get(name) and (same_image or own not in value):
            environment[name] = value
    path = saved["path"] if same_image else destination.moved_path(saved["path"], sys.path)
    return {**saved, "path": path, "environment": environment}


def load_all(stream: BinaryIO, names: list[str]) -> dict[str, object]:
    unpickler = VariableUnpickler(stream)
    values = {}
    for number, name in enumerate(names):
        send(number)
        try:
            values[name] = unpickler.load()
        except Exception:
            sys.exit(NEEDS_SALVAGE)
    return values


def salvage(stream: BinaryIO, names: list[str], unwanted: list[int], same_python: bool) -> dict[str, object]:
    unpickler = SalvagingUnpickler(stream, same_python)
    values = {}
    with contextlib.suppress(Exception):  # this Python cannot read the stream any further
        for number, name in enumerate(names):
            send(number)
            value = unpickler.load_variable(is_wanted=number not in unwanted)
            if value is not MISSING:
                values[name] = value
    return values
