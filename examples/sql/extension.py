"""Java functions in a stock DuckDB. Usage: python extension.py EXTENSION EXAMPLES_JAR"""

import sys

import duckdb

extension, jar = sys.argv[1:]
with duckdb.connect(config={"allow_unsigned_extensions": True}) as db:
    db.load_extension(extension)
    literal = jar.replace("\\", "\\\\").replace("'", "''")
    db.execute("CALL ferry(?)", [f"ADD JAR '{literal}'"])
    db.execute("CALL ferry($$CREATE TEMPORARY FUNCTION tip AS 'dev.ferry.examples.TipPercent'$$)")
    print(db.sql("SELECT tip(13, 52), ferry_sum(i) FROM range(5) t(i)").fetchall())
