"""Prepares each Python that the server or a command starts, and then steps aside.

The server puts this folder on PYTHONPATH, so a file is still run by plain `python3 file.py`.
"""

import os
import sys

from _code_sandbox import program
from _code_sandbox.imports import redirect

here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]

# A custom image has no code-sandbox.pth, so there only PYTHONPATH brings the redirection to child processes.
if redirect.is_installed():
    others = [folder for folder in os.environ.pop("PYTHONPATH", here).split(os.pathsep) if folder != here]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
redirect.install()

# The image's own module of this name runs too.
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this

program.install()
