import platform

import pandas

totals = pandas.read_csv("sales.csv").groupby("fruit")["sold"].sum()
print("Sold:", ", ".join(f"{count} {fruit}" for fruit, count in totals.items()))
print(f"Python {platform.python_version()}, pandas {pandas.__version__}")
