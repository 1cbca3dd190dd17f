"""What every part of the benchmark prints: one contender's samples, as a line of JSON."""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FERRY_BENCH_BUILD", ROOT / "build" / "release"))
FERRY = BUILD / "stage" / "bin" / "ferry"
JARS = BUILD / "jars"
QUICK = "--quick" in sys.argv


@dataclass
class Record:
    case: str
    x: int
    contender: str
    unit: str
    samples: list[float]
    garbage: float | None = None  # Java heap bytes a row.

    def print(self) -> None:
        print(json.dumps(asdict(self)), flush=True)


def race(
    case: str,
    x: int,
    rows: int,
    contenders: dict[str, Callable[[], object]],
    rounds: int,
    warm_up: int = 3,
) -> None:
    """Times the contenders in turns. All must give the same result, every time."""
    if QUICK:
        rounds, warm_up = 2, 0
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    results = []
    for turn in range(warm_up + rounds):
        for name in list(contenders)[:: 1 if turn % 2 else -1]:
            start = time.perf_counter_ns()
            results.append(contenders[name]())
            samples[name].append((time.perf_counter_ns() - start) / rows)
            if results[-1] != results[0]:
                sys.exit(f"{case}: '{name}' gave {results[-1]}, not {results[0]}")
    for name, taken in samples.items():
        Record(case, x, name, "ns/row", taken[warm_up:]).print()
