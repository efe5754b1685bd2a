# differential: stdin 3 0
from pathlib import Path

top, bottom = map(int, input().split())
print(top, bottom)
# %%
Path("before.txt").write_text("written before the exception\n")
print(top // bottom)
