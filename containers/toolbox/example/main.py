"""Uses a library, Node and a shell tool, which only the toolbox has together."""
import subprocess

import duckdb

duckdb.sql("copy (select * from range(1, 101) t(n)) to 'numbers.parquet'")
print("Sum from a Parquet file:", *duckdb.sql("select sum(n) from 'numbers.parquet'").fetchall()[0])
subprocess.run(["bash", "-c", 'echo "Also here: Node $(node --version), $(git --version)"'], check=True)
