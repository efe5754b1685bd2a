# differential: everywhere
import json
import random
import token

print(json.MINE, random.MINE, token.MINE)
# %%
import cells  # noqa: E402
import linecache  # noqa: E402
import numpy  # noqa: E402
import script  # noqa: E402
import signal  # noqa: E402

print(cells.MINE, linecache.MINE, numpy.MINE, script.MINE, signal.MINE)
raise ValueError("the traceback needs tokenize")
