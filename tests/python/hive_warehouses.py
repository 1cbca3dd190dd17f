"""What the tests of `ferry hive`'s tables share."""

import os
import re
import subprocess

import pytest


def numbers(count):
    """A table `numbers`, whose column i counts from 0."""
    return f"(SELECT posexplode(split(space({count} - 1), ' ')) AS (i, blank)) numbers"


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


class Hive:
    """`ferry hive` on one warehouse, run in `folder`."""

    def __init__(self, ferry, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        self.command = [ferry, "hive", "-S", "--warehouse", self.warehouse]
        self.messages = ""

    def start(self, script, *options, env=None, **more):
        return subprocess.Popen(
            [*self.command, *options, "-e", script],
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **more,
        )

    def check(self, steps, *options, **more):
        """Runs the statements, which are the keys, in one session, and gives each one's rows.

        A value is the rows that must be printed, a part of the message with which the statement
        must fail, or None for any rows.
        """
        steps = list(steps.items() if isinstance(steps, dict) else steps)
        lines = (" ".join(statement.split("\n")) + "; SET hivevar:end;" for statement, _ in steps)
        process = self.start("\n".join(lines), "--keep-going", "-d", "end=.", *options, **more)
        output, self.messages = process.communicate(timeout=120)
        found = re.findall(r"^FAILED: line (\d+): (.*)", self.messages, re.MULTILINE)
        failures = {int(line): message for line, message in found}
        printed = [part.split("\n")[:-1] for part in output.split("hivevar:end=.\n")[:-1]]
        assert len(printed) == len(steps), self.messages
        for line, (statement, expected) in enumerate(steps, 1):
            if isinstance(expected, str):
                assert expected in failures.get(line, "it ran"), statement
            else:
                assert line not in failures, f"{statement}\n{failures[line]}"
                assert expected in (None, printed[line - 1]), f"{statement}\n{printed[line - 1]}"
        return {statement: rows for (statement, _), rows in zip(steps, printed, strict=True)}


@pytest.fixture(name="hive")
def hive_fixture(ferry_path, tmp_path):
    return Hive(ferry_path, tmp_path)
