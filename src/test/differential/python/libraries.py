# differential: everywhere
import sys

print([name for name in ("numpy", "pandas", "matplotlib", "random", "json") if name in sys.modules])
import importlib  # noqa: E402
print(hasattr(importlib, "metadata"))
# %%
with open("dateutil.py", "w") as file:
    file.write("MINE = True\n")
importlib.invalidate_caches()
import dateutil  # noqa: E402
print(dateutil.MINE)
import os  # noqa: E402
os.remove("dateutil.py")
del sys.modules["dateutil"]
importlib.invalidate_caches()
# %%
import pickle  # noqa: E402

import pandas  # noqa: E402

frame = pandas.DataFrame({f"column_{n}": [n, n / 3] for n in range(30)})
print(frame, pickle.loads(pickle.dumps(frame)).equals(frame), "matplotlib" in sys.modules)
with open("frame.txt", "w") as file:
    file.write(str(frame))
