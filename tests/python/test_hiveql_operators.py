"""Whatever `ferry hive` hands to DuckDB gives the values of Hive's own classes.

Each query runs over seeded rows, once as usual and once with `ferry.hive.native=false`.
FERRY_TEST_HIVEQL_SEED chooses other rows and expressions.
"""

import os
from itertools import combinations_with_replacement, product
from random import Random

import pytest

from hiveql_runs import Answer, answers_of

SEED = int(os.environ.get("FERRY_TEST_HIVEQL_SEED", "1"))
ROWS = 200
WIDTH = 60


def integers(bits: int) -> list[str]:
    edge = 2 ** (bits - 1)
    values = [0, 1, -1, 2, -7, 100, edge - 1, -edge, edge // 2, 2**24 + 1, 2**53, 2**53 + 1]
    return [str(value) for value in values if -edge <= value < edge]


FLOATS = "0.0 -0.0 1 -1 0.1 2.5 100 16777216 9007199254740992 NaN Infinity -Infinity 3.4e38 1e-45"
DECIMALS = ["0", "1", "-1", "0.1", "2.5", "100", "-0.001"]
TEXTS = ["", "a", "a ", " a", "A", "ab", "a%", "a_b", "é", "\uff5e", "😀", "e\u0301", "1", "a\0"]
# By column: its type, and values as text.
COLUMNS = {
    "ti": ("TINYINT", integers(8)),
    "si": ("SMALLINT", integers(16)),
    "i": ("INT", integers(32)),
    "bi": ("BIGINT", integers(64)),
    "f": ("FLOAT", FLOATS.split()),
    "d": ("DOUBLE", [*FLOATS.split(), "1.7e308", "4.9e-324"]),
    "de": ("DECIMAL(9,3)", [*DECIMALS, "999999.999", "-999999.999"]),
    "mid": ("DECIMAL(18,0)", [*DECIMALS, "9" * 18, "-" + "9" * 18]),
    "part": ("DECIMAL(20,20)", ["0", "0.1", "-0.001", "0." + "9" * 20]),
    "wide": ("DECIMAL(38,10)", [*DECIMALS, "9" * 28 + "." + "9" * 10, "-" + "9" * 28]),
    "s": ("STRING", TEXTS),
    "v": ("VARCHAR(2)", TEXTS),
    "c": ("CHAR(3)", TEXTS),
    "bo": ("BOOLEAN", ["true", "false"]),
    "da": ("DATE", ["0001-01-01", "1582-10-04", "1969-12-31", "2020-01-01", "9999-12-31"]),
    "ts": (
        "TIMESTAMP",
        ["1969-12-31 23:59:59.5", "1970-01-01 00:00:00", "2020-01-01 00:00:00"]
        + ["2020-01-01 00:00:00.000000001", "9999-12-31 23:59:59.999999999"],
    ),
}
NUMBERS = ["ti", "si", "i", "bi", "f", "d", "de", "mid", "part", "wide"]
# Columns that may meet each other, and literals that may meet them.
FAMILIES = [
    (
        NUMBERS,
        [
            "0",
            "1",
            "-7",
            "128",
            "2147483648",
            "9007199254740993",
            "0.1",
            "2.50",
            "1e0",
            "0.1D",
            "-0.0D",
            "'1'",
            "'0.1'",
            "'x'",
        ],
    ),
    (["s", "v", "c"], ["''", "'a'", "'a '", "'é'", "'a\\0'", "'abcd'", "1"]),
    (["bo"], ["true", "false"]),
    (
        ["da", "ts"],
        ["'2020-01-01'", "'2020-01-01 00:00:00'", "'1582-10-04'", "'x'", "DATE '1969-12-31'"]
        + ["TIMESTAMP '2020-01-01 00:00:00.000000001'"],
    ),
]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">=", "<=>"]
PAIRS = [pair for names, _ in FAMILIES for pair in combinations_with_replacement(names, 2)]
LITERALS = [pair for names, literals in FAMILIES for pair in product(names, literals)]


def table_text(random: Random) -> str:
    """Each column twice, and then a list and a struct."""
    lines = []
    for n in range(ROWS):
        cells = [random.choice([*values, "\\N"]) for _, values in COLUMNS.values() for _ in "12"]
        items = ",".join(random.choices(["1", "-2", "\\N"], k=random.randrange(4)))
        nested = [random.choice([items, items, "\\N"]), random.choice(["1,a", "\\N,b"])]
        lines.append("|".join([str(n), *cells, *nested]) + "\n")
    return "".join(lines)


def selects(expressions: list[str], template: str = "SELECT n, {} FROM t") -> list[list[str]]:
    """Each query's template, and then its expressions."""
    return [[template, *expressions[at : at + WIDTH]] for at in range(0, len(expressions), WIDTH)]


def comparisons(random: Random) -> list[str]:
    found = [f"{a}1 {sign} {b}2" for a, b in PAIRS for sign in random.sample(COMPARISONS, 2)]
    found += [f"{a}1 {sign} {a}2" for a in COLUMNS for sign in COMPARISONS]
    return found + [f"{a}1 {random.choice(COMPARISONS)} {literal}" for a, literal in LITERALS]


def ranges(random: Random) -> list[str]:
    found = []
    for names, literals in FAMILIES:
        for name, negation in product(names, ["", "NOT"]):
            low, high = random.choices(literals, k=2)
            found += [f"{name}1 {negation} BETWEEN {low} AND {high}"]
            found += [f"{name}1 {negation} IN ({low}, {low})"]
    return found


def arithmetic(random: Random) -> list[str]:
    pairs = [pair for pair in PAIRS if pair[0] in NUMBERS]
    found = [f"{a}1 {sign} {b}2" for a, b in pairs for sign in "+-*/%"]
    return found + [
        f"{a}1 {sign} {random.choice(['-1', '0', '3', '0.5', '2e0', '4294967296'])}"
        for a, sign in product(NUMBERS, "+-*/%")
    ]


def others() -> list[str]:
    forms = ["{0}1 IS NULL", "{0}1 IS NOT NULL", "coalesce({0}1, {0}2)", "if(bo1, {0}1, {0}2)"]
    forms += ["CASE WHEN bo1 THEN {0}1 WHEN bo2 THEN NULL END", "cast({0}1 AS STRING)"]
    found = [form.format(name) for form in forms for name in COLUMNS]
    found += [
        f"cast({a}1 AS {to})" for a in NUMBERS for to in ["SMALLINT", "INT", "BIGINT", "DOUBLE"]
    ]
    patterns = ["a", "a%", "%a", "%a%", "%", "é%", "% ", "a\\%", "_", "%\\0", "e%"]
    found += [f"{a}1 LIKE '{pattern}'" for a in "svc" for pattern in patterns]
    found += [f"{call}({a}1)" for call in ["length", "concat"] for a in "svc"]
    found += ["concat(s1, s2, 'x')", "s1 || c1", "bo1 AND bo2", "bo1 OR bo2", "NOT bo1"]
    return [*found, "size(a)", "a[0]", "a[2]", "a[2147483647]", "a IS NULL", "st.x", "st.y"]


def aggregates() -> list[str]:
    # Of 0.0 and -0.0, the least is whichever comes first.
    found = [f"{f}({a}1)" for f in ["min", "max"] for a in COLUMNS if a not in ("f", "d")]
    found += [f"{f}({a}1) + 0" for f in ["min", "max"] for a in "fd"]
    found += [f"count({a}1)" for a in COLUMNS] + ["count(*)"]
    # Floating sums depend on their order, unless they are exact.
    exact = [f"{a}1" for a in ["ti", "si", "i", "de", "mid", "part"]]
    exact += [f"if(abs({a}1) IN (0, 1, 2.5, 100), {a}1, NULL)" for a in ["f", "d", "wide"]]
    return [*found, "sum(bi1)", *(f"{f}({a})" for f in ["sum", "avg"] for a in exact)]


def queries() -> dict[str, list[list[str]]]:
    random = Random(SEED)
    tests = comparisons(random) + ranges(random)
    keys = [(a, a) for a in COLUMNS] + random.sample(PAIRS, 8)
    return {
        "comparisons": selects(tests),
        "arithmetic": selects(arithmetic(random)),
        "others": selects(others()),
        "aggregates": selects(aggregates(), "SELECT n % 9, {} FROM t GROUP BY n % 9"),
        "distinct": [["SELECT {} FROM t", "count(DISTINCT i1, s1)", "sum(DISTINCT de1)"]],
        # Parquet's reader takes these, and tests them on each file's statistics.
        "filters": [["SELECT n FROM stored WHERE {}", each] for each in random.sample(tests, 30)],
        "joins": [
            ["SELECT count(*), sum(l.n * r.n) FROM t l JOIN t r ON {}", f"l.{a}1 = r.{b}2"]
            for a, b in keys
        ],
        "tables": [
            ["SELECT n, u.* FROM t LATERAL VIEW {} u", f"{outer} {call}"]
            for outer in ["", "OUTER"]
            for call in ["explode(a)", "posexplode(a)", "explode(map(n, s1))", "inline(array(st))"]
        ],
    }


def text_of(query: list[str], is_native: bool) -> str:
    template, *expressions = query
    # A join's keys are always DuckDB's, so one is hidden in a call.
    if not is_native and " ON " in template:
        expressions = [f"if({expressions[0]}, true, false)"]
    return template.format(", ".join(expressions))


@pytest.fixture(scope="module")
def answers(ferry_path, tmp_path_factory) -> dict[str, Answer]:
    folder = tmp_path_factory.mktemp("operators")
    (folder / "rows").write_text(table_text(Random(SEED)), encoding="utf-8")
    columns = ", ".join(f"{name}{n} {kind}" for name, (kind, _) in COLUMNS.items() for n in "12")
    setup = f"""
        CREATE EXTERNAL TABLE t (n INT, {columns}, a ARRAY<INT>, st STRUCT<x:INT,y:STRING>)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ','
        LOCATION '{folder}';
        CREATE TABLE stored STORED AS PARQUET AS SELECT * FROM t"""
    every = [query for kind in queries().values() for query in kind]
    scripts = [script(query, is_native) for query in every for is_native in (True, False)]
    return dict(zip(scripts, answers_of(ferry_path, setup, scripts), strict=True))


def script(query: list[str], is_native: bool) -> str:
    settings = f"SET hive.mapred.mode=nonstrict; SET ferry.hive.native={str(is_native).lower()};"
    return settings + text_of(query, is_native)


def differences(query: list[str], ours: Answer, hives: Answer) -> list[str]:
    if ours.error or hives.error:
        return [f"{text_of(query, True)[:200]}: {ours.error or hives.error}"]
    rows, expected = sorted(ours.rows), sorted(hives.rows)
    if len(query) == 2 or len(rows) != len(expected):
        return [] if rows == expected else [f"{query}: {sorted({*rows} ^ {*expected})[:6]}"]
    found = {}
    for row, other in zip(rows, expected, strict=True):
        cells = list(zip(row.split("\t"), other.split("\t"), strict=True))
        for expression, (value, right) in zip(query[:0:-1], cells[::-1], strict=False):
            if value != right:
                found[expression] = f"{expression} in row {cells[0][0]}: {value}, not {right}"
    return list(found.values())


@pytest.mark.parametrize("kind", queries())
def test_duckdb_gives_hives_values(answers, kind):
    pairs = [(q, answers[script(q, True)], answers[script(q, False)]) for q in queries()[kind]]
    found = [each for pair in pairs for each in differences(*pair)]
    assert not found, "\n".join(found)
    assert any(hives.rows for _, _, hives in pairs)
