"""ferry's speed targets. Each compares two contenders of one run, round by round."""

import operator
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from records import Record

Series = dict[tuple[str, int], dict[str, Record]]


@dataclass
class Verdict:
    work: str
    figure: str
    quartiles: list[float]
    bound: str
    limit: float

    @property
    def met(self) -> bool:
        return (operator.le if self.bound == "at most" else operator.ge)(
            self.quartiles[1], self.limit
        )


AT_MOST, AT_LEAST = "at most", "at least"
ENGINES = ["ferry sql", "DuckDB 1.5.6", "DuckDB 2.0.0"]
FAMILIES = ["Spark", "Flink"]
SERVERS = ["PostgreSQL 15", "PostgreSQL 18"]

# The work; its case and place; the contender divided and the one divided by; the bound.
RATIOS = [
    ("`a + b` from memory", "add-memory", 0, "ferry", "C loop", AT_MOST, 1.05),
    ("`a + b` in cache", "add-cache", 0, "ferry", "C loop", AT_MOST, 1.25),
    ("`p * (1 - d) * (1 + t)`", "price", 0, "ferry", "C loop", AT_MOST, 1.25),
    ("`sqrt(x*x + y*y)`", "distance", 0, "ferry", "C loop", AT_MOST, 1.25),
    ("a clamp", "clamp", 0, "ferry", "C loop", AT_MOST, 1.25),
    ("a 64-bit hash", "hash", 0, "ferry", "C loop", AT_MOST, 1.7),
    ("a 64-bit hash", "hash", 0, "ferry", "ferry, scalar", AT_MOST, 1),
    ("with NULLs", "add-cache", 0, "ferry, Long with NULLs", "C loop with NULLs", AT_MOST, 1.5),
    ("cache, 1,000 distinct texts", "cache-repeats", 0, "off", "auto", AT_LEAST, 30),
    ("cache, no text twice", "cache-distinct", 0, "auto", "off", AT_MOST, 1.03),
    ("cache, a cheap function", "cache-cheap", 0, "auto", "off", AT_MOST, 1.03),
    ("`a + b` in cache", "add-cache", 0, "boxed columns", "ferry", AT_LEAST, 15),
    ("`a + b` in cache", "add-cache", 0, "JNI per row", "ferry", AT_LEAST, 100),
    ("`a + b` from memory", "add-memory", 0, "ferry, Long with NULLs", "ferry", AT_MOST, 2),
    ("`a + b` in cache", "add-cache", 0, "ferry, Long with NULLs", "ferry", AT_MOST, 2),
    ("email mask", "mask", 0, "ferry, String", "method alone", AT_MOST, 1.25),
    ("email mask", "mask", 0, "JNI per row", "ferry, String", AT_LEAST, 4),
    ("email mask", "mask", 0, "ferry, views", "C loop", AT_MOST, 1.15),
    ("one row, `a + b`", "row", 0, "one row", "JNI per row", AT_MOST, 1.5),
    ("one row, a sum", "row", 0, "one row, ferry_sum", "JNI per row", AT_MOST, 1.5),
    ("one row in 16 fails", "try", 0, "a call for each failure", "a mask", AT_LEAST, 2),
    ("growing output", "growth", 0, "from one byte", "sized in advance", AT_MOST, 1.1),
    ("sum of a `double[100]`", "array", 0, "ferry", "C loop", AT_MOST, 3),
    ("splitting into words", "words", 0, "ferry", "method alone", AT_MOST, 1.6),
    ("sum, 100 groups", "groups", 100, "ferry_sum", "C loop", AT_MOST, 1.5),
    ("sum, a million groups", "groups", 1_000_000, "ferry_sum", "C loop", AT_MOST, 2),
    ("sum, a million groups", "groups", 10**6, "boxed columns", "ferry, Doris class", AT_LEAST, 2),
    ("sum, 100 groups", "groups", 100, "boxed columns", "ferry, Doris class", AT_LEAST, 3),
    ("heap a group", "state-memory", 0, "2,000,000 groups", "200,000 groups", AT_MOST, 1.2),
    *(
        (f"{width} aligned columns", "aligned", width, *rule)
        for width in (64, 120)
        for rule in [("columns", "rows", AT_LEAST, 1.5), ("rows", "ready-made rows", AT_MOST, 1.5)]
    ),
    *(
        (work, case, x, f"{contender}, guarded", contender, AT_MOST, 1.03)
        for work, case, x, contender in [
            ("`a + b` in cache", "add-cache", 0, "ferry"),
            ("`a + b` from memory", "add-memory", 0, "ferry"),
            ("email mask", "mask", 0, "ferry, String"),
            ("email mask", "mask", 0, "ferry, views"),
            ("splitting into words", "words", 0, "ferry"),
            ("sum, 100 groups", "groups", 100, "ferry_sum"),
        ]
    ),
    *(
        (f"{engine}: {work}", f"{engine}: {work}", 1, "ferry", "built-in", AT_MOST, limit)
        for engine in ENGINES
        for work, limit in [
            ("a + b, DOUBLE", 1.1),
            ("a + b, BIGINT", 1.1),
            ("sum, 100 groups", 2),
        ]
    ),
    *(
        (f"{engine}: {work}", f"{engine}: {work}", 0, "ferry", "built-in", AT_MOST, limit)
        for engine in ("Polars, in-memory", "Polars, streaming", "DataFusion")
        for work, limit in [("a + b", 1.5), ("grouped sum", 5)]
    ),
    *(
        (f"in a worker: {work}", f"worker: {case}", 0, "process", "thread", AT_MOST, limit)
        for work, case, limit in [
            ("email mask", "mask", 1.15),
            ("Hive's `avg`, 100 groups", "avg", 1.15),
            ("`a + b` from memory", "add", 2.5),
            ("one row", "one row", 20),
        ]
    ),
    ("first result", "first result", 0, "warm `ferry worker`", "thread", AT_MOST, 0.1),
    ("`a + b` in another process", "flight", 0, "Arrow Flight", "ferry, process", AT_LEAST, 3),
    *(
        (f"{server}: `a + b`", f"{server}: a + b", 0, "ferry", "PL/pgSQL", AT_MOST, 1)
        for server in SERVERS
    ),
    ("a call on 10M rows", "python", 0, "from Python", "from C", AT_MOST, 1.1),
    ("`ferry run`, time", "run: time", 0, "10M rows", "1M rows", AT_MOST, 12),
    ("`ferry run`, memory", "run: memory", 0, "10M rows", "1M rows", AT_MOST, 1.5),
    ("`ferry merge`, time", "merge: time", 0, "10M rows", "1M rows", AT_MOST, 12),
    ("`ferry run`, ten rows", "run: ten rows", 0, "plain function", "Java hello", AT_MOST, 5),
    ("`ferry run`, ten rows", "run: ten rows", 0, "Hive function", "Java hello", AT_MOST, 9),
    *(
        (
            f"{work}, 10M rows of {name}",
            f"{case}: {name.lower()}",
            0,
            "ferry",
            "DuckDB",
            AT_MOST,
            limit,
        )
        for work, case, limit in [
            ("`ferry run`", "run", 1.3),
            ("`ferry run --group-by`, start-up apart", "group-by", 2),
            ("`ferry merge`", "merge", 1.5),
        ]
        for name in ("CSV", "Parquet")
    ),
    ("one row's output, memory", "table: memory", 0, "100M rows", "10M rows", AT_MOST, 1.5),
    *(
        (f"Hive's `{work}`, whole query", f"Spark: {work}", 0, "Spark", "ferry", AT_LEAST, limit)
        for work, limit in [("abs", 3), ("upper", 2), ("avg", 3)]
    ),
    *(
        (f"Hudi: {work}", f"Hudi: {work}", 0, "Spark", "ferry", AT_LEAST, limit)
        for work, limit in [
            ("load", 2),
            ("upsert, copy-on-write", 2),
            ("upsert, merge-on-read", 2),
            ("cold upsert", 5),
        ]
    ),
    *(
        (f"Hudi: {work}, memory at 50M rows", "Hudi: memory", 0, work, "--memory-mib", AT_MOST, 1)
        for work in ("load", "upsert")
    ),
    *(
        (f"{work}, whole query", f"JDBC: {work}", 0, f"JDBC, {style}", "ferry", AT_LEAST, 1)
        for work in ("a + b", "mask")
        for style in ("lambda", "vectorised")
    ),
    *(
        (f"{name}'s {work}, whole query", f"{name}'s own: {work}", 0, name, "ferry", AT_LEAST, 3)
        for name in FAMILIES
        for work in ("a + b", "mask", "sum")
    ),
    ("HiveQL, ten rows, cold", "HiveQL: cold start", 0, "Spark", "ferry", AT_LEAST, 5),
    *(
        (f"HiveQL, {work}, {files}", f"HiveQL: {work}, {files}", 0, "Spark", "ferry", AT_LEAST, 2)
        for work in ("filter", "lateral view", "user's lateral view", "join")
        for files in ("text", "Parquet")
    ),
    ("HiveQL, peak memory", "HiveQL: memory", 0, "ferry", "its limit", AT_MOST, 1),
]


def quartiles(values: list[float]) -> list[float]:
    return statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3


def paired(left: Record, right: Record, combine: Callable = operator.truediv) -> list[float]:
    return quartiles(list(map(combine, left.samples, right.samples)))


def ratios(series: Series) -> Iterator[Verdict]:
    for work, case, x, above, below, bound, limit in RATIOS:
        if race := series.get((case, x)):
            figure = f"{above} / {below}".replace(f"guarded / {below}", "guarded / not")
            yield Verdict(work, figure, paired(race[above], race[below]), bound, limit)


def worst_choices(series: Series) -> Iterator[Verdict]:
    for sweep in ("aligned", "staggered"):
        choices = [
            (max((paired(race["auto"], race[one]) for one in ("columns", "rows")), key=middle), x)
            for (case, x), race in series.items()
            if case == sweep
        ]
        if choices:
            worst, x = max(choices, key=lambda choice: middle(choice[0]))
            figure = f"auto / the better layout, at its worst ({x} columns)"
            yield Verdict(f"2 to 127 {sweep} columns", figure, worst, AT_MOST, 1.1)


def middle(three: list[float]) -> float:
    return three[1]


def gains_from_threads(series: Series) -> Iterator[Verdict]:
    for engine in ENGINES:
        shares = [
            quartiles([middle(paired(one["ferry"], one["built-in"])) * b / a for a, b in pairs])
            for (case, x), one in series.items()
            if case.startswith(engine) and x == 1
            for two in [series[case, 2]]
            for pairs in [zip(two["ferry"].samples, two["built-in"].samples, strict=True)]
        ]
        if shares:
            figure = "ferry's gain / the built-in's, at its worst"
            yield Verdict(f"{engine}: two threads", figure, min(shares, key=middle), AT_LEAST, 0.9)


def absolutes(series: Series) -> Iterator[Verdict]:
    for name in ("abs", "coalesce"):
        if race := series.get((f"hive-{name}", 0)):
            added = paired(race["ferry"], race["method alone"], operator.sub)
            figure = "ns a row more than the method alone"
            yield Verdict(f"Hive's `{name}`", figure, added, AT_MOST, 15)
            more = [max(0, race["ferry"].garbage - race["method alone"].garbage)] * 3
            figure = "heap bytes a row more than the method alone"
            yield Verdict(f"Hive's `{name}`", figure, more, AT_MOST, 0.1)
    for name in FAMILIES:
        for work, limit in [("a + b", 2), ("mask", 15)]:
            if race := series.get((f"{name}'s adapter: {work}", 0)):
                added = paired(race["adapted"], race["plain"], operator.sub)
                figure = "ns a row more than a plain function"
                yield Verdict(f"{name}'s {work}", figure, added, AT_MOST, limit)
    if race := series.get(("mask", 0)):
        garbage = [race["ferry, views"].garbage] * 3
        yield Verdict("email mask on views", "heap bytes a row", garbage, AT_MOST, 0.1)
    for server in SERVERS:
        if race := series.get((f"{server}: stopping an endless loop", 0)):
            late = quartiles(race["ferry"].samples)
            yield Verdict(f"{server}: `statement_timeout`", "ms late", late, AT_MOST, 250)
    for contender, limit in [("plain function", 1), ("Hive function", 2)]:
        if race := series.get(("run: ten rows", 0)):
            seconds = quartiles(race[contender].samples)
            yield Verdict(f"`ferry run`, ten rows, {contender}", "seconds", seconds, AT_MOST, limit)


def sqlite(series: Series) -> Iterator[Verdict]:
    if race := series.get(("row", 0)):
        names = ("SQLite, ferry", "SQLite, C function", "one row")
        rounds = zip(*(race[name].samples for name in names), strict=True)
        shares = quartiles([(ferry - own) / one for ferry, own, one in rounds])
        yield Verdict("SQLite, `a + b`", "(ferry - its C function) / one row", shares, AT_MOST, 1.3)


def judge(series: Series) -> list[Verdict]:
    kinds = (ratios, worst_choices, gains_from_threads, absolutes, sqlite)
    return [verdict for kind in kinds for verdict in kind(series)]
