"""Makes a one-shot script's figures come back, holds a spare until its script is there, and then steps aside.

The server puts this folder first on PYTHONPATH, so the script is still run by plain `python3 main.py`.
"""

import importlib
import os
import sys

from sandbox_figures import Figures
from sandbox_preload import CODE_FD, TURNS_FD, preload

Figures()

sys.path.remove(os.path.dirname(__file__))
others = os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
if others:
    os.environ["PYTHONPATH"] = others

# The image's own module of this name runs too.
this = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = this

# Python opens the script only after this module has run.
if preload():
    os.read(TURNS_FD, 1)
    os.close(TURNS_FD)
    os.close(CODE_FD)
