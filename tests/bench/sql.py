"""Times queries with Java functions against DuckDB's built-ins, in `ferry sql` and the extension.

Usage: sql.py [BUILD_FOLDER] [--quick] [--json FILE]. The two sides of each pair take turns in one
process over a table in memory, and must give the same result. The exit status is 1 on a miss.
"""

import argparse
import json
import statistics
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "python"))

from sql_engines import RELEASES, Engine  # noqa: E402

WARM_UP_ROUNDS = 4
LEAST_SHARE_OF_GAIN = 0.9
GROUPED = "SELECT sum(s * k) FROM (SELECT k, {} AS s FROM t GROUP BY k)"
# What is measured: the built-in's query, ferry's, and the most their ratio may be on one thread.
WORK = {
    "a + b, DOUBLE": ("SELECT sum(x + y) FROM t", "SELECT sum(plus_real(x, y)) FROM t", 1.25),
    "a + b, BIGINT": ("SELECT max(a + b) FROM t", "SELECT max(plus(a, b)) FROM t", 1.25),
    "sum, 100 groups": (GROUPED.format("sum(a)"), GROUPED.format("ferry_sum(a)"), 2.0),
}


@dataclass
class Result:
    engine: str
    work: str
    built_in_nanos: float
    ferry_nanos: float
    ratio: float
    ratio_quartiles: tuple[float, float]
    target: float
    built_in_gain: float
    ferry_gain: float

    def meets_targets(self) -> bool:
        gains = self.ferry_gain >= LEAST_SHARE_OF_GAIN * self.built_in_gain
        return self.ratio <= self.target and gains


def time_pair(db: Engine, queries: tuple[str, str], threads: int, rounds: int) -> list[list[float]]:
    db.run(f"SET threads = {threads}")
    times: list[list[float]] = [[], []]
    for _ in range(WARM_UP_ROUNDS + rounds):
        results = []
        for query, taken in zip(queries, times, strict=True):
            start = time.perf_counter()
            results.append(db.value(query))
            taken.append(time.perf_counter() - start)
        if results[0] != results[1]:
            sys.exit(f"{db.name}: {queries} gave {results}")
    return [taken[WARM_UP_ROUNDS:] for taken in times]


def measure(name: str, build: Path, rows: int, rounds: int) -> list[Result]:
    db = Engine(name, build / "stage", build / "jars" / "testing.jar")
    db.create("plus", "Add")
    db.create("plus_real", "Methods#sum")
    db.run(
        "CREATE TABLE t AS SELECT *, a::DOUBLE AS x, b::DOUBLE AS y FROM (SELECT"
        " (hash(i) % 1000000)::BIGINT AS a, (hash(i, 1) % 1000)::BIGINT AS b,"
        f" (hash(i, 2) % 100)::INTEGER AS k FROM range({rows}) r(i))"
    )
    results = []
    for work, (theirs, ours, target) in WORK.items():
        one = time_pair(db, (theirs, ours), 1, rounds)
        two = time_pair(db, (theirs, ours), 2, rounds)
        low, ratio, high = statistics.quantiles([b / a for a, b in zip(*one, strict=True)], n=4)
        nanos = [statistics.median(taken) * 1e9 / rows for taken in one]
        gains = [statistics.median(a) / statistics.median(b) for a, b in zip(one, two, strict=True)]
        engine = f"extension in {name}" if db.is_extension else name
        results.append(
            Result(engine, work, nanos[0], nanos[1], ratio, (low, high), target, gains[0], gains[1])
        )
    db.close()
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--json", type=Path)
    options = parser.parse_args()
    rows, rounds = (10_000_000, 9) if options.quick else (20_000_000, 15)
    print(
        "| Engine | Work | Built-in, ns a row | ferry | Ratio (quartiles) | Target "
        "| Gain from a second thread: built-in, ferry | Met |"
    )
    print("|---" * 8 + "|")
    results = []
    for name in ["ferry sql", *RELEASES]:
        for r in measure(name, options.build.resolve(), rows, rounds):
            results.append(r)
            print(
                f"| {r.engine} | {r.work} | {r.built_in_nanos:.2f} | {r.ferry_nanos:.2f} "
                f"| {r.ratio:.2f} ({r.ratio_quartiles[0]:.2f}-{r.ratio_quartiles[1]:.2f}) "
                f"| {r.target} | {r.built_in_gain:.2f}, {r.ferry_gain:.2f} "
                f"| {'yes' if r.meets_targets() else 'no'} |",
                flush=True,
            )
    if options.json:
        options.json.write_text(json.dumps([asdict(r) for r in results], indent=2) + "\n")
    return 0 if all(r.meets_targets() for r in results) else 1


if __name__ == "__main__":
    sys.exit(main())
