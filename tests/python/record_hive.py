"""Runs the HiveQL cases in a real Hive, started once, and records what its command prints."""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

import hiveql_cases
from hiveql_cases import (
    DEFAULT_LINE,
    QUERY_TOPICS,
    TOPICS,
    case_of,
    recording,
    recording_path,
    rows_of,
    scripts_of,
)
from real_hive import VERSIONS, RealHive, functions_jar, real_hive


def record_of(hive: RealHive, script: str) -> dict:
    answer = hive.run(script)
    hive.run(hiveql_cases.undoing(script))
    if "error" in answer:
        message = re.sub(rf"{re.escape(tempfile.gettempdir())}/tmp\w*", "TMP", answer["error"])
        return {"script": script, "error": message.strip().split("\n")[0][:160]}
    return {"script": script, "rows": rows_of(answer["output"])}


def record(hive: RealHive, topic: str, options: argparse.Namespace) -> list[str]:
    """Gives the names of the cases whose answers are not as they were recorded."""
    records, scripts, line = recording(topic), scripts_of(topic), options.line
    changed = []
    for number, script in scripts.items():
        name, known = f"{topic}.hql:{number}", records.get(script)
        if line in (DEFAULT_LINE, topic):
            if options.new and known:
                continue
            fresh = record_of(hive, script)
            if not known or not case_of(name, known).accepts(fresh.get("rows")):
                records[script] = fresh
                changed.append(name)
        elif not known:
            sys.exit(f"{name} must first be recorded on {DEFAULT_LINE}")
        elif not (options.new and line in known.get("agrees", {})):
            same = case_of(name, known).accepts(record_of(hive, script).get("rows"))
            if known.setdefault("agrees", {}).get(line) != same:
                known["agrees"][line] = same
                changed.append(name)
    if not options.check:
        lines = [json.dumps(records[each], ensure_ascii=False) + "\n" for each in scripts.values()]
        recording_path(topic).write_text("".join(lines), encoding="utf-8")
    return changed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--line",
        choices=VERSIONS,
        default=DEFAULT_LINE,
        help="another line records its own cases, and whether it agrees on the rest",
    )
    parser.add_argument("--new", action="store_true", help="run only the cases with no recording")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail on a change")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as tmp, real_hive(options.line) as hive:
        started = hive.run(hiveql_cases.setup(Path(tmp), functions_jar(Path(tmp))))
        if "error" in started:
            sys.exit(started["error"])
        topics = TOPICS if options.line == DEFAULT_LINE else [*QUERY_TOPICS, options.line]
        changed = [name for topic in topics for name in record(hive, topic, options)]
    print(*changed[:50], f"{len(changed)} answers are new or have changed", sep="\n")
    return 1 if changed and options.check else 0


if __name__ == "__main__":
    sys.exit(main())
