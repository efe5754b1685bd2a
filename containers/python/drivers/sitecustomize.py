"""Adapts libraries in each Python that the server or a command starts, and then steps aside.

The server puts this folder on PYTHONPATH, so a file is still run by plain `python3 file.py`.
"""

import importlib
import os
import sys

from _code_sandbox import libraries as sandbox_libraries

here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]
others = [folder for folder in os.environ.pop("PYTHONPATH", here).split(os.pathsep) if folder != here]
if others:
    os.environ["PYTHONPATH"] = os.pathsep.join(others)

# The image's own module of this name runs too.
this = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = this

sandbox_libraries.adapt_for_program()
