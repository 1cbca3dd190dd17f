"""One function of each family over an Arrow table, and then one from SQL."""

from pathlib import Path

import pyarrow.csv

import ferry

TRIPS = Path(__file__).parents[1] / "data" / "trips.csv"
trips = pyarrow.csv.read_csv(TRIPS)

tip_percent = ferry.Scalar("dev.ferry.examples.TipPercent", ferry.EXAMPLES_JAR)
print(tip_percent(trips["tip"], trips["fare"]).to_pylist())

total = ferry.Aggregate("ferry_sum")
print(total.apply(trips, "fare", by="borough", name="fares").to_pydict())

words = ferry.TableFunction("dev.ferry.examples.Words", ferry.EXAMPLES_JAR)
print(words(["over the river"])["word"].to_pylist())

with ferry.connect() as connection:
    jar = str(ferry.EXAMPLES_JAR).replace("'", "''")
    connection.execute(
        "CALL ferry(?)",
        [f"CREATE TEMPORARY FUNCTION tip_pct AS 'dev.ferry.examples.TipPercent' USING JAR '{jar}'"],
    ).fetchall()
    print(connection.sql("SELECT max(tip_pct(tip, fare)) FROM trips").fetchall())
