"""The outside cases over Hive's own classes, through one `ferry sql` process for each way."""

import json
import math

import pytest

from sql_engines import Engine, SqlError


def typed(value, sql_type):
    return f"CAST({value} AS {sql_type})"


def same(got, wanted):
    if isinstance(wanted, float) and isinstance(got, float):
        return math.isclose(got, wanted, rel_tol=1e-9) or (math.isnan(got) and math.isnan(wanted))
    if isinstance(wanted, dict) and isinstance(got, dict):
        return got.keys() == wanted.keys() and all(same(got[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list) and isinstance(got, list):
        return len(got) == len(wanted) and all(map(same, got, wanted))
    return got == wanted


class Case:
    def __init__(self, line):
        self.fields = json.loads(line)
        self.kind = self.fields["kind"]
        self.arguments = self.fields["args"]
        self.columns = [each["type"] for each in self.arguments if "constant" not in each]

    def create(self, declared):
        head = "f"
        if declared:
            types = [each["type"] + " CONSTANT" * ("constant" in each) for each in self.arguments]
            head += f"({', '.join(types)})"
            if returns := self.fields.get("returns"):
                table = self.kind == "table"
                head += " RETURNS " + (returns.replace("STRUCT", "TABLE", 1) if table else returns)
        return f"CREATE OR REPLACE TEMPORARY FUNCTION {head} AS '{self.fields['class']}'"

    def table(self):
        """A real table, so that no column reaches the function as a constant."""
        names = "".join(f", c{i} {each}" for i, each in enumerate(self.columns))
        rows = [
            ", ".join([str(number), *map(typed, row, self.columns)])
            for number, row in enumerate(self.fields["rows"])
        ]
        insert = f"; INSERT INTO t VALUES ({'), ('.join(rows)})" if rows else ""
        return f"CREATE OR REPLACE TABLE t(n INTEGER{names}){insert}"

    def call(self):
        numbers = iter(range(len(self.columns)))
        arguments = [
            typed(each["constant"], each["type"]) if "constant" in each else f"c{next(numbers)}"
            for each in self.arguments
        ]
        return f"f({', '.join(arguments)})"

    def results(self, engine, query):
        value = "list_sort(v)" if self.fields.get("unordered") else "v"
        if self.kind == "table":
            value = f"coalesce({value}, [])"
        return engine.run(f"SELECT typeof(v) AS t, {value} AS v FROM ({query}) ORDER BY n")

    def check_refused(self, engine, declared):
        with pytest.raises(SqlError, match="refused the arguments"):
            engine.run(self.create(declared))
            engine.run(f"SELECT {self.call()} FROM t WHERE n < 0")

    def check(self, engine, declared):
        engine.run(f"DROP TEMPORARY FUNCTION IF EXISTS f; {self.table()}")
        if "error" in self.fields:
            return self.check_refused(engine, declared)
        engine.run(self.create(declared))
        number = "0" if self.kind == "aggregate" else "n"
        got = self.results(engine, f"SELECT {number} AS n, {self.call()} AS v FROM t")
        assert engine.notices == ""
        returns = self.fields["returns"] + "[]" * (self.kind == "table")
        rows = [f"({i}, {typed(each, returns)})" for i, each in enumerate(self.fields["expected"])]
        wanted = self.results(engine, f"FROM (VALUES {', '.join(rows)}) e(n, v)")
        assert same([list(row) for row in got], [list(row) for row in wanted]), (got, wanted)


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "undeclared"])
def test_every_case_gives_what_hive_gave(dist, examples_jar, shared_data, declared):
    lines = (shared_data / "hive" / "cases.jsonl").read_text(encoding="utf-8").strip().split("\n")
    engine = Engine("ferry sql", dist, examples_jar)
    failures = []
    for case in map(Case, lines):
        try:
            case.check(engine, declared)
        except (AssertionError, SqlError, pytest.fail.Exception) as failure:
            failures.append(f"{case.fields['id']}: {str(failure)[:1500]}")
    engine.close()
    assert len(lines) == 586
    assert not failures, f"{len(failures)} failed:\n" + "\n".join(failures)
