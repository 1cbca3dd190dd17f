"""The HiveQL cases in tests/engines/hive, and what a real Hive printed for them.

A case is a line of a file in `cases`, with the indented lines after it. Cases share a session, so
each names its own tables, views and macros. `setup.hql` runs first. The variable `data` is the
folder of its tables, `tmp` one to write in, and `jar` holds Functions.java. A comment that starts
with "Differs:" says why ferry does not give Hive's answer to the case below it.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "engines" / "hive"
DEFAULT_LINE = "3.1"
# Each has a file of cases that are recorded on it alone.
OTHER_LINES = ["2.3", "4.0"]
TOPICS = sorted({path.stem for path in (FOLDER / "cases").glob("*.hql")} - {*OTHER_LINES})
# The cases of "tables" depend on each other, so other lines cannot pick among them.
QUERY_TOPICS = [topic for topic in TOPICS if topic != "tables"]


@dataclass(frozen=True)
class Case:
    name: str
    script: str
    # None if Hive failed.
    rows: list[str] | None
    ordered: bool
    # The other lines of Hive that give the same answer.
    agreed: tuple[str, ...] = ()
    differs: bool = False

    def accepts(self, rows: list[str] | None) -> bool:
        if rows is None or self.rows is None or self.ordered:
            return rows == self.rows
        return sorted(rows) == sorted(self.rows)


def rows_of(output: str) -> list[str]:
    return output.split("\n")[:-1]


def is_ordered(script: str) -> bool:
    """Whether each query that prints rows sorts them, outside all parentheses."""
    script, nested = re.sub(r"--.*|'(\\.|[^'])*'", "", script.upper()), 1
    while nested:
        script, nested = re.subn(r"\([^()]*\)", "", script)
    # Hive lists some of a table's partitions in any order.
    if re.search(r"SHOW PARTITIONS \w+ PARTITION", script):
        return False
    return all(
        re.search(r"\b(ORDER|SORT|CLUSTER) BY\b", statement)
        for statement in script.split(";")
        if re.match(r"\s*(SELECT|WITH|FROM|UNION)\b", statement) and "INSERT" not in statement
    )


def functions_jar(javac: Sequence[str | Path], class_path: str, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as classes:
        options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-cp", class_path]
        command = [*javac, *options, "-d", classes, FOLDER / "Functions.java"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        archive = shutil.make_archive(str(folder / "functions"), "zip", classes)
    return Path(archive).rename(folder / "functions.jar")


def functions_jar_for(dist: Path, folder: Path) -> Path:
    """Built against the jars that ferry ships."""
    shipped = dist / "share" / "ferry" / "hive"
    class_path = os.pathsep.join(f"{shipped / name}/*" for name in [DEFAULT_LINE, "common"])
    return functions_jar(["javac"], class_path, folder)


def setup(tmp: Path, jar: Path) -> str:
    """The tables are copied, so that no fault can drop the checkout's."""
    data = shutil.copytree(FOLDER / "tables", tmp / "tables")
    variables = {"data": data, "tmp": tmp, "jar": jar}
    statements = "".join(f"SET hivevar:{name}={value};\n" for name, value in variables.items())
    return statements + (FOLDER / "setup.hql").read_text(encoding="utf-8")


def undoing(script: str) -> str:
    """The statements that put back the settings and the database after `script`."""
    undo = {"SET": "RESET;", "USE": "USE default;"}
    return "".join(
        statement
        for word, statement in undo.items()
        if re.search(rf"(^|;)\s*{word}\s", script, re.IGNORECASE)
    )


def lines_of(topic: str) -> list[str]:
    return (FOLDER / "cases" / f"{topic}.hql").read_text(encoding="utf-8").split("\n")


def scripts_of(topic: str) -> dict[int, str]:
    """By the line that each starts on."""
    scripts: dict[int, str] = {}
    for number, line in enumerate(lines_of(topic), 1):
        if line.startswith(" "):
            scripts[max(scripts)] += "\n" + line
        elif line and not line.startswith("--"):
            scripts[number] = line
    return scripts


def recording_path(topic: str) -> Path:
    return FOLDER / "recorded" / f"{topic}.jsonl"


def recording(topic: str) -> dict[str, dict]:
    path = recording_path(topic)
    records = map(json.loads, rows_of(path.read_text(encoding="utf-8"))) if path.exists() else []
    return {record["script"]: record for record in records}


def case_of(name: str, record: dict, differs: bool = False) -> Case:
    script = record["script"]
    agreed = tuple(line for line, same in record.get("agrees", {}).items() if same)
    return Case(name, script, record.get("rows"), is_ordered(script), agreed, differs)


def cases_of(topics: Iterable[str]) -> list[Case]:
    cases = []
    for topic in topics:
        records, lines = recording(topic), lines_of(topic)
        for number, script in scripts_of(topic).items():
            name = f"{topic}.hql:{number}"
            assert script in records, f"{name} has no recording: run record_hive.py --new"
            differs = lines[number - 2].startswith("-- Differs:")
            cases.append(case_of(name, records[script], differs))
    return cases
