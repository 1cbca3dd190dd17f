"""Times `ferry run` and `ferry merge` from start to finish. The inputs take 1 GB in TMPDIR."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from records import FERRY, JARS, QUICK, Record

MILLION = 1000 if QUICK else 1_000_000
RUN = [FERRY, "run", "--jar", JARS / "examples.jar", "--jar", JARS / "testing.jar"]
TIP = ["--class", "dev.ferry.examples.TipPercent", "--args", "tip,fare"]
ABS = ["--class", "org.apache.hadoop.hive.ql.udf.generic.GenericUDFAbs", "--args", "fare"]
SQUARES = ["--class", "dev.ferry.testing.Commands$Squares", "--args", "count"]
MERGE = [
    "--set=primaryKey=id",
    "--set=preCombineField=pickup",
    "--set=hoodie.merge-engine=aggregate",
    "--set=fields.fare.aggregate-function=sum",
]


def measure(command: list[str | Path], heap: str = "") -> tuple[float, float]:
    """The wall time, and the peak resident megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | {"FERRY_JVM_OPTIONS": heap}) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def query(sql: str, folder: Path) -> str:
    command: list[str | Path] = [FERRY, "sql", "--format", "csv", "-c", sql]
    return subprocess.check_output(command, cwd=folder, text=True)


def make_trips(path: Path, rows: int) -> Path:
    """Each id occurs twice, far apart."""
    select = f"""
        SELECT i * 7919 % {rows // 2} AS id,
               TIMESTAMP '2026-01-01' + to_seconds(hash(i) % 10000000) AS pickup,
               (hash(i + 1) % 5000 / 100 + 1)::DECIMAL(9, 2) AS fare,
               (hash(i + 2) % 900 / 100)::DECIMAL(9, 2) AS tip,
               'zone number ' || hash(i + 3) % 200 AS zone
        FROM range({rows}) AS t(i)"""
    query(f"COPY ({select}) TO '{path.name}'", path.parent)
    return path


def check_rows(path: Path, expected: int) -> None:
    found = int(query(f"SELECT count(*) FROM '{path.name}'", path.parent).split()[-1])
    if found != expected:
        sys.exit(f"{path} has {found} rows, not {expected}")


def record(case: str, millions: int, cost: tuple[float, float]) -> None:
    Record(f"{case}: time", 0, f"{millions}M rows", "s", [cost[0]]).print()
    Record(f"{case}: memory", 0, f"{millions}M rows", "MB", [cost[1]]).print()


def main(folder: Path) -> None:
    out = folder / "out.csv"
    ten = make_trips(folder / "ten.csv", 10)
    for name, function in (("plain function", TIP), ("Hive function", ABS)):
        seconds = [measure([*RUN, *function, ten, "-o", out])[0] for _ in range(1 if QUICK else 5)]
        check_rows(out, 10)
        Record("run: ten rows", 0, name, "s", seconds).print()

    for millions in (1, 10):
        rows = millions * MILLION
        trips = make_trips(folder / "trips.csv", rows)
        record("run", millions, measure([*RUN, *TIP, trips, "-o", out]))
        check_rows(out, rows)
        record("merge", millions, measure([FERRY, "merge", *MERGE, trips, "-o", out], "-Xmx512m"))
        check_rows(out, rows // 2)

    out = folder / "out.parquet"
    for millions in (10, 100):
        (folder / "one.csv").write_text(f"count\n{millions * MILLION}\n")
        record("table", millions, measure([*RUN, *SQUARES, folder / "one.csv", "-o", out]))
        check_rows(out, millions * MILLION)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
