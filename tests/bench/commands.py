"""Times `ferry run` and `ferry merge` from start to finish. The inputs take 2 GB in TMPDIR."""

import os
import shutil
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
GROUP = ["--class", "ferry_sum", "--args", "fare", "--group-by", "zone"]
ROUNDS = 1 if QUICK else 3

# The work, ferry's command for it, and DuckDB's query, which reads the table `trips`.
BESIDE_DUCKDB: list[tuple[str, list[str | Path], str]] = [
    ("run", [*RUN, *TIP], "FROM trips"),
    ("group-by", [*RUN, *GROUP], "SELECT zone, sum(fare) FROM trips GROUP BY zone"),
    (
        "merge",
        [FERRY, "merge", *MERGE],
        """SELECT id, max(pickup), sum(fare), arg_max(tip, pickup), arg_max(zone, pickup)
           FROM trips GROUP BY id""",
    ),
]


def measure(command: list[str | Path], heap: str = "") -> tuple[float, float]:
    """The wall time, and the peak resident megabytes."""
    start = time.perf_counter()
    options = f"{os.environ.get('FERRY_JVM_OPTIONS', '')} {heap}"
    with subprocess.Popen(command, env=os.environ | {"FERRY_JVM_OPTIONS": options}) as process:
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


def count_rows(path: Path) -> int:
    return int(query(f"SELECT count(*) FROM '{path.name}'", path.parent).split()[-1])


def check_rows(path: Path, expected: int) -> None:
    found = count_rows(path)
    if found != expected:
        sys.exit(f"{path} has {found} rows, not {expected}")


def record(case: str, millions: int, cost: tuple[float, float]) -> None:
    Record(f"{case}: time", 0, f"{millions}M rows", "s", [cost[0]]).print()
    Record(f"{case}: memory", 0, f"{millions}M rows", "MB", [cost[1]]).print()


def java_hello(folder: Path) -> list[str | Path]:
    home = os.environ.get("JAVA_HOME")
    java = Path(home, "bin", "java") if home else Path(shutil.which("java") or "java").resolve()
    source = folder / "Hello.java"
    source.write_text(
        'class Hello { public static void main(String[] a) { System.err.print(""); } }'
    )
    subprocess.check_call([java.with_name("javac"), source])
    return [java, "-cp", folder, "Hello"]


def time_start_up(folder: Path) -> None:
    out = folder / "out.csv"
    ten = make_trips(folder / "ten.csv", 10)
    contenders = {
        "Java hello": java_hello(folder),
        "plain function": [*RUN, *TIP, ten, "-o", out],
        "Hive function": [*RUN, *ABS, ten, "-o", out],
    }
    for name, command in contenders.items():
        seconds = [measure(command)[0] for _ in range(1 if QUICK else 5)]
        if name != "Java hello":
            check_rows(out, 10)
        Record("run: ten rows", 0, name, "s", seconds).print()


def race_duckdb(work: str, command: list[str | Path], select: str, trips: Path) -> None:
    """For groups, the time on ten rows is taken off each side, which sets start-up apart."""
    ours, theirs = trips.with_stem("ours"), trips.with_stem("theirs")

    def both(source: Path) -> tuple[float, float]:
        copy = f"COPY (WITH trips AS (FROM '{source}') {select}) TO '{theirs}'"
        return measure([*command, source, "-o", ours])[0], measure([FERRY, "sql", "-c", copy])[0]

    samples: list[list[float]] = [[], []]
    for _ in range(ROUNDS):
        start_up = both(trips.with_stem("ten")) if work == "group-by" and not QUICK else (0, 0)
        for side, whole, fixed in zip(samples, both(trips), start_up, strict=True):
            side.append(whole - fixed)
    check_rows(ours, count_rows(theirs))
    for name, side in zip(("ferry", "DuckDB"), samples, strict=True):
        Record(f"{work}: {trips.suffix[1:]}", 0, name, "s", side).print()


def main(folder: Path) -> None:
    time_start_up(folder)
    out = folder / "out.csv"
    for millions in (10,) if QUICK else (1, 10):
        rows = millions * MILLION
        trips = make_trips(folder / "trips.csv", rows)
        record("run", millions, measure([*RUN, *TIP, trips, "-o", out]))
        check_rows(out, rows)
        record("merge", millions, measure([FERRY, "merge", *MERGE, trips, "-o", out], "-Xmx512m"))
        check_rows(out, rows // 2)

    make_trips(folder / "ten.parquet", 10)
    for trips in (folder / "trips.csv", make_trips(folder / "trips.parquet", 10 * MILLION)):
        for contest in BESIDE_DUCKDB[: 1 if QUICK and trips.suffix == ".csv" else None]:
            race_duckdb(*contest, trips)

    out = folder / "out.parquet"
    for millions in (10,) if QUICK else (10, 100):
        (folder / "one.csv").write_text(f"count\n{millions * MILLION}\n")
        record("table", millions, measure([*RUN, *SQUARES, folder / "one.csv", "-o", out]))
        check_rows(out, millions * MILLION)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
