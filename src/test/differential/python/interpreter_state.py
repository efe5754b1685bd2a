# differential: stdin first\nsecond\n
"""What code can see of the interpreter that it runs in."""
from __future__ import annotations

import contextvars
import gettext
import inspect
import io
import os
import pathlib
import signal
import sys

gettext.install("none")
name = contextvars.ContextVar("name", default="unset")
token = name.set("set")
print(__name__, __doc__, type(__builtins__), __annotations__, sys.excepthook is sys.__excepthook__)
print(sys.path, sorted(name for name in os.environ if "SANDBOX" in name or name == "PYTHONPATH"))
print(repr(input()), sys.stdin.name, sys.stdin.errors, sys.stdin.mode, flush=True)
sys.stdin = io.StringIO("replaced\n")
os.putenv("FROM_PUTENV", "yes")
print(os.system("echo $FROM_PUTENV; exit 3"), os.system(command="kill $$"), os.system(pathlib.Path("true")))
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
print(os.system("true"))
PAGE = "a\x0cb"
# %%


def later(x: Undefined) -> None:  # noqa: F821
    return "\u2028"


name.reset(token)
print(later.__annotations__, input(), name.get(), _("word"), inspect.getsource(later))  # noqa: F821
try:
    get_ipython().run_line_magic("matplotlib", "inline")
except NameError as error:
    print(error)


def report(kind, error, frames):
    pathlib.Path("crash.txt").write_text(repr(error))


sys.excepthook = report
raise KeyError("for the hook")
