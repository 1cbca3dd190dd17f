"""Times `ferry run` and `ferry merge` from start to finish, and compares them with their targets.

Usage: commands.py [BUILD_FOLDER] [--quick]. The inputs take about 1 GB in TMPDIR.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIP = ["--class", "dev.ferry.examples.TipPercent", "--args", "tip,fare"]
MERGE = [
    "--set=primaryKey=id",
    "--set=preCombineField=pickup",
    "--set=hoodie.merge-engine=aggregate",
    "--set=fields.fare.aggregate-function=sum",
]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measure(command: list[str | Path], repeats: int, heap: str = "") -> Cost:
    """The median wall time and peak resident memory."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | {"FERRY_JVM_OPTIONS": heap}) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"failed: {command}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.megabytes for cost in costs),
    )


def query(ferry: Path, sql: str, folder: Path) -> str:
    command: list[str | Path] = [ferry, "sql", "--format", "csv", "-c", sql]
    return subprocess.check_output(command, cwd=folder, text=True)


def make_trips(ferry: Path, path: Path, rows: int) -> Path:
    """Each id occurs twice, far apart."""
    select = f"""
        SELECT i * 7919 % {rows // 2} AS id,
               TIMESTAMP '2026-01-01' + to_seconds(hash(i) % 10000000) AS pickup,
               (hash(i + 1) % 5000 / 100 + 1)::DECIMAL(9, 2) AS fare,
               (hash(i + 2) % 900 / 100)::DECIMAL(9, 2) AS tip,
               'zone number ' || hash(i + 3) % 200 AS zone
        FROM range({rows}) AS t(i)"""
    query(ferry, f"COPY ({select}) TO '{path.name}'", path.parent)
    return path


def check_rows(ferry: Path, path: Path, expected: int) -> None:
    found = int(query(ferry, f"SELECT count(*) FROM '{path.name}'", path.parent).split()[-1])
    if found != expected:
        sys.exit(f"{path} has {found} rows, not {expected}")


def report(name: str, measured: str, target: str, met: bool) -> bool:
    print(f"| {name} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)
    return met


def report_growth(name: str, small: Cost, large: Cost, flat: bool) -> bool:
    slower = large.seconds / small.seconds
    larger = large.megabytes / small.megabytes
    return report(
        name,
        f"{slower:.1f}x the time, {larger:.2f}x the memory ({large} against {small})",
        "at most 12x the time" + (" and 1.5x the memory" if flat else ""),
        slower <= 12 and (larger <= 1.5 or not flat),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--quick", action="store_true", help="run each long command only once")
    options = parser.parse_args()
    repeats = 1 if options.quick else 3
    ferry = options.build.resolve() / "stage" / "bin" / "ferry"
    jars = options.build / "jars"
    run = [ferry, "run", "--jar", jars / "examples.jar", "--jar", jars / "testing.jar"]
    print("| Command | Measured | Target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        out = folder / "out.csv"
        start = measure([*run, *TIP, make_trips(ferry, folder / "ten.csv", 10), "-o", out], 5)
        met = [report("`run`, ten rows", str(start), "under 1 s", start.seconds < 1)]

        runs, merges, tables = [], [], []
        for rows in (1_000_000, 10_000_000):
            trips = make_trips(ferry, folder / "trips.csv", rows)
            runs.append(measure([*run, *TIP, trips, "-o", out], repeats))
            check_rows(ferry, out, rows)
            merges.append(measure([ferry, "merge", *MERGE, trips, "-o", out], repeats, "-Xmx512m"))
            check_rows(ferry, out, rows // 2)
        met.append(report_growth("`run`, CSV of 10M rows against 1M", *runs, flat=True))
        title = "`merge`, 10M rows over 5M keys against 1M, 512 MB heap"
        met.append(report_growth(title, *merges, flat=False))

        out = folder / "out.parquet"
        squares = ["--class", "dev.ferry.testing.Commands$Squares", "--args", "count"]
        for rows in (10_000_000, 100_000_000):
            (folder / "one.csv").write_text(f"count\n{rows}\n")
            tables.append(measure([*run, *squares, folder / "one.csv", "-o", out], repeats))
            check_rows(ferry, out, rows)
        met.append(report_growth("`run`, one row that gives 100M against 10M", *tables, flat=True))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
