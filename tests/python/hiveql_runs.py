"""Runs many scripts in one start of `ferry hive`, and tells their answers apart."""

import os
import re
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hiveql_cases import Case, rows_of, undoing

END = "hivevar:end=of a script\n"
FAILURE = re.compile(r"^(?=FAILED)", re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    rows: list[str]
    error: str | None = None


def answers_of(
    ferry: Path, setup: str, scripts: Sequence[str], *options: str, timeout: int = 300
) -> list[Answer]:
    """The scripts share a session and a new warehouse, and go on after a statement that fails."""
    parts = [f"SET {END.strip()};\n{setup}", *scripts]
    text, starts = "", []
    for number, part in enumerate(parts):
        starts.append(text.count("\n") + 1)
        text += f"{part}\n;{undoing(part) if number else ''}SET hivevar:end;\n"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "all.hql").write_text(text, encoding="utf-8")
        places = ["--warehouse", folder / "warehouse", "--catalog", folder / "catalog.db"]
        done = subprocess.run(
            [ferry, "hive", "-S", "--keep-going", *places, *options, "-f", "all.hql"],
            cwd=folder,
            env=os.environ | {"TZ": "UTC"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
    outputs = done.stdout.decode(errors="replace").split(END)[:-1]
    messages = done.stderr.decode(errors="replace")
    if len(outputs) < len(parts):
        raise RuntimeError(f"exit {done.returncode} in:\n{parts[len(outputs)]}\n{messages[-3000:]}")
    errors: dict[int, str] = {}
    for failure in FAILURE.split(messages)[1:]:
        line = int(re.search(r"\bline (\d+)", failure)[1])
        errors.setdefault(bisect_right(starts, line) - 1, failure.strip())
    assert 0 not in errors, errors[0]
    assert (done.returncode != 0) == bool(errors), f"exit {done.returncode}\n{messages}"
    return [Answer(rows_of(output), errors.get(n)) for n, output in enumerate(outputs)][1:]


def answers_by_name(
    ferry: Path, setup: str, cases: Sequence[Case], *options: str
) -> dict[str, Answer]:
    answers = answers_of(ferry, setup, [case.script for case in cases], *options)
    return {case.name: answer for case, answer in zip(cases, answers, strict=True)}


def miss(case: Case, answer: Answer) -> str | None:
    """How the answer differs from Hive's, if it does."""
    if case.accepts(None if answer.error else answer.rows):
        return f"{case.name} no longer differs" if case.differs else None
    if case.differs:
        return None
    order = list if case.ordered else sorted
    expected = "fails" if case.rows is None else order(case.rows)
    found = answer.error or order(answer.rows)
    return f"{case.name}: {case.script}\n Hive: {expected}\nferry: {found}"
