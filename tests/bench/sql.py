"""Java functions against DuckDB's built-ins, in `ferry sql` and the extension."""

import sys
from functools import partial

from records import BUILD, JARS, QUICK, ROOT, race

sys.path.append(str(ROOT / "tests" / "python"))

from sql_engines import RELEASES, Engine  # noqa: E402

ROWS = 100_000 if QUICK else 20_000_000
GROUPED = "SELECT sum(s * k) FROM (SELECT k, {} AS s FROM t GROUP BY k)"
WORK = {
    "a + b, DOUBLE": ("SELECT sum(x + y) FROM t", "SELECT sum(plus_real(x, y)) FROM t"),
    "a + b, BIGINT": ("SELECT max(a + b) FROM t", "SELECT max(plus(a, b)) FROM t"),
    "sum, 100 groups": (GROUPED.format("sum(a)"), GROUPED.format("ferry_sum(a)")),
}


def measure(name: str) -> None:
    db = Engine(name, BUILD / "stage", JARS / "testing.jar")
    db.create("plus", "Add")
    db.create("plus_real", "Methods#sum")
    db.run(
        "CREATE TABLE t AS SELECT *, a::DOUBLE AS x, b::DOUBLE AS y FROM (SELECT"
        " (hash(i) % 1000000)::BIGINT AS a, (hash(i, 1) % 1000)::BIGINT AS b,"
        f" (hash(i, 2) % 100)::INTEGER AS k FROM range({ROWS}) r(i))"
    )
    engine = f"DuckDB {name}" if db.is_extension else name
    for work, (theirs, ours) in WORK.items():
        for threads in (1, 2):
            db.run(f"SET threads = {threads}")
            queries = {"built-in": partial(db.value, theirs), "ferry": partial(db.value, ours)}
            race(f"{engine}: {work}", threads, ROWS, queries, rounds=15, warm_up=4)
    db.close()


if __name__ == "__main__":
    for engine_name in ["ferry sql", *RELEASES]:
        measure(engine_name)
