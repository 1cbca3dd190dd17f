"""The string functions that `ferry hive` hands to DuckDB give what Hive's own classes give."""

import random

import pytest

SEPARATORS = [" ", ",", "aa", r"\\|", r"\\\\", r"\\.,", "|", ".", "", r"\\s", "é"]
EXPRESSIONS = [
    *(f"{name}(s)" for name in ("upper", "lower", "trim", "ltrim", "rtrim")),
    *(f"split(s, '{separator}')" for separator in SEPARATORS),
    *(f"instr(s, {part})" for part in ("'a'", "'a,'", "''", "'é'", "t", "NULL")),
    *(f"substr(s, {start})" for start in (0, 1, 3, 9, -1, -3, -9, 2**31 - 1)),
    *(f"substr(s, {start}, {n})" for start in (0, 2, -2, -4) for n in (-1, 0, 1, 3, 2**31 - 1)),
    "upper(substr(concat(s, t), 2, 3)) = 'A' OR instr(lower(t), 'a') > 1",
    "concat(upper(s), t, instr(t, 'a'))",
    "upper(concat(s, 'ß'))",
    "upper(split(s, ',')[1])",
    "upper(CAST(s AS VARCHAR(3)))",
    "upper(coalesce(s, t))",
]


@pytest.mark.parametrize("line", ["2.3", "3.1", "4.0"])
def test_values_are_the_same_either_way(cli, tmp_path, line):
    chance = random.Random(line)

    def cell():
        letters = "aaAz ,|.\\\t\0" + chance.choice(["", "éßİ\u00a0語😀"])
        return r"\N" if chance.random() < 0.1 else "".join(chance.choices(letters, k=length()))

    def length():
        return chance.choice([0, 1, 2, 3, 5, 8, 20])

    (tmp_path / "t").mkdir()
    rows = "".join(f"{i}\1{cell()}\1{cell()}\n" for i in range(1000))
    (tmp_path / "t" / "rows").write_text(rows, encoding="utf-8")
    # Through a subquery that is sorted, each value is a column of DuckDB's.
    columns = ", ".join(f"{each} AS c{i}" for i, each in enumerate(EXPRESSIONS))
    query = f"SELECT * FROM (SELECT i, {columns} FROM t ORDER BY i LIMIT 1000) v ORDER BY i;"
    script = f"""CREATE EXTERNAL TABLE t (i INT, s STRING, t STRING) LOCATION '{tmp_path}/t';
        {query} SET ferry.hive.native=false; {query}"""
    flags = ["-S", "--warehouse", "w", "--hive-version", line]
    quick = {"FERRY_JVM_OPTIONS": "-XX:TieredStopAtLevel=1"}
    printed = cli("hive", *flags, "-e", script, env=quick).stdout.split("\n")[:-1]
    assert len(printed) == 2000
    assert printed[:1000] == printed[1000:]
