"""Runs the benchmark, and writes report.md, results.json and plots."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from records import BUILD, ROOT, Record
from targets import Series, Verdict, judge, quartiles

NATIVE = BUILD / "tests" / "bench" / "bench"
SCRIPTS = {
    "sql": ["sql.py"],
    "commands": ["commands.py"],
    "python": ["python_call.py"],
    "engines": ["python_engines.py"],
    "remote": ["remote.py"],
    "postgres": ["postgres.py"],
    "dask": ["dask_scaling.py"],
}
PEERS = {
    "spark": ["peers.py", "spark"],
    "hiveql": ["hiveql.py"],
    "hudi": ["hudi_tables.py", "spark"],
    "hudi-memory": ["hudi_tables.py", "memory"],
    "jdbc": ["peers.py", "jdbc"],
    "spark-family": ["families.py", "spark"],
    "flink-family": ["families.py", "flink"],
}


def hardware() -> str:
    listed = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    facts = dict(map(str.strip, line.split(":", 1)) for line in listed.splitlines())
    caches = ", ".join(f"{name} {facts.get(name + ' cache', '?')}" for name in ("L1d", "L2", "L3"))
    return f"{facts['Model name']}, {facts['CPU(s)']} cores; {caches}"


def collect(command: list[str | Path], about: dict[str, str], series: Series) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as part:
        for fields in map(json.loads, part.stdout):
            if "case" not in fields:
                about.update(fields)
                continue
            record = Record(**fields)
            if all(case != record.case for case, _ in series):
                print(f"measuring {record.case}", file=sys.stderr)
            series.setdefault((record.case, record.x), {})[record.contender] = record
    if part.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{1 if abs(value) >= 10 else 2}f}"


def spread(three: list[float]) -> str:
    low, middle, high = map(number, three)
    return middle if low == high else f"{middle} ({low}-{high})"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def report(about: dict[str, str], series: Series, verdicts: list[Verdict]) -> str:
    times = [
        [
            f"{case}, {x:,}" if x else case,
            record.contender,
            f"{spread(quartiles(record.samples))} {record.unit}",
            f"{record.garbage:.0f}" if record.garbage else "",
        ]
        for (case, x), race in series.items()
        for record in race.values()
    ]
    targets = [
        [
            v.work,
            v.figure,
            spread(v.quartiles),
            f"{v.bound} {v.limit}",
            "yes" if v.met else "**no**",
        ]
        for v in verdicts
    ]
    parts = [
        "".join(f"- {key}: {value}\n" for key, value in about.items()),
        table(["Case", "Contender", "Median (quartiles)", "Heap bytes a row"], times),
        table(["Work", "Figure", "Median (quartiles)", "Target", "Met"], targets)
        if targets
        else "",
    ]
    return "\n".join(parts)


def main() -> None:
    native = subprocess.check_output([NATIVE, "--list"], text=True).split()
    known = [*native, *SCRIPTS, *PEERS]
    parser = argparse.ArgumentParser(prog="./build.sh bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(known)}")
    parser.add_argument("--peers", action="store_true", help="also run other engines")
    parser.add_argument("--quick", action="store_true", help="only check that contenders agree")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "bench", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(known):
        parser.error(f"there is no case {unknown.pop()!r}; the cases are: {', '.join(known)}")
    cases = (options.cases or [*native, *SCRIPTS]) + (list(PEERS) if options.peers else [])
    flags = ["--quick"] if options.quick else []

    about = {"hardware": hardware()}
    series: Series = {}
    if chosen := [case for case in native if case in cases]:
        collect([NATIVE, *flags, *chosen], about, series)
    for case, (script, *arguments) in (SCRIPTS | PEERS).items():
        if case in cases:
            path = Path(__file__).with_name(script)
            collect([sys.executable, path, *arguments, *flags], about, series)

    verdicts = [] if options.quick else judge(series)
    results = about | {
        "records": [asdict(record) for race in series.values() for record in race.values()],
        "targets": [asdict(verdict) | {"met": verdict.met} for verdict in verdicts],
    }
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "results.json").write_text(json.dumps(results) + "\n")
    text = report(about, series, verdicts)
    (options.out / "report.md").write_text(text)
    print(text)
    if not options.quick:
        from plots import write_plots

        write_plots(series, options.out)
    print(f"Written to {options.out}", file=sys.stderr)


if __name__ == "__main__":
    main()
