"""However rows are split into partial states and merged, each shipped aggregate gives what one
pass gives, and what DuckDB's own aggregate gives."""

import functools
import math
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ferry

# Sums and products of these are exact in any order, even as floats, and overflow nothing.
SMALL = st.integers(-2, 2)
EXACT = [
    *[(kind, SMALL) for kind in (pa.int16(), pa.int32(), pa.int64())],
    *[(kind, SMALL.map(lambda n: n / 2)) for kind in (pa.float32(), pa.float64())],
    (pa.decimal128(20, 0), SMALL.map(Decimal)),
]
MONEY = (pa.decimal128(12, 2), st.decimals(-(10**8), 10**8, places=2))
ORDERED = [
    *[
        (pa.type_for_alias(f"int{n}"), st.integers(-(2 ** (n - 1)), 2 ** (n - 1) - 1))
        for n in (16, 32, 64)
    ],
    (pa.float32(), st.floats(width=32)),
    (pa.float64(), st.floats()),
    MONEY,
    # In UTF-16 the emoji would come before U+FFFD.
    (pa.string(), st.text("aZ\0é\ufffd😀", max_size=3)),
    (pa.date32(), st.dates()),
    (pa.timestamp("us"), st.datetimes()),
]
POINT = pa.struct({"x": pa.int8(), "tags": pa.list_(pa.string())})
ANY = [
    *ORDERED,
    (pa.bool_(), st.booleans()),
    (pa.binary(), st.binary(max_size=3)),
    (
        POINT,
        st.fixed_dictionaries(
            {"x": SMALL | st.none(), "tags": st.lists(st.just("t") | st.none(), max_size=2)}
        ),
    ),
    (pa.map_(pa.int8(), pa.float64()), st.dictionaries(SMALL, SMALL | st.none(), max_size=2)),
]
NOT_NULL = "FILTER (value IS NOT NULL)"

AGGREGATES = {
    "sum": ("sum(value)", [*EXACT, MONEY, (pa.int64(), st.integers(-(2**58), 2**58))]),
    "product": ("product(value)", EXACT),
    "count": ("count(value)", ANY),
    "min": ("min(value)", ORDERED),
    "max": ("max(value)", ORDERED),
    "first_value": ("first(value ORDER BY rank)", ANY),
    "last_value": ("last(value ORDER BY rank)", ANY),
    "first_non_null_value": (f"first(value ORDER BY rank) {NOT_NULL}", ANY),
    "last_non_null_value": (f"last(value ORDER BY rank) {NOT_NULL}", ANY),
}

load = functools.cache(ferry.Aggregate)
judge = duckdb.connect(config={"threads": 1})


@st.composite
def tables(draw, columns):
    kind, values = draw(st.sampled_from(columns))
    rows = draw(st.lists(st.tuples(st.sampled_from([0, 1, None]), values | st.none()), max_size=14))
    return pa.table(
        {
            "key": pa.array([key for key, _ in rows], pa.int8()),
            "value": pa.array([value for _, value in rows], kind),
            "rank": pa.array(draw(st.permutations(range(len(rows)))), pa.int64()),
        }
    )


def by_key(table):
    """The last column by key. NaN equals itself here."""
    values = ["NaN" if isinstance(v, float) and math.isnan(v) else v for v in table[-1].to_pylist()]
    keys = table["key"].to_pylist() if table.num_columns > 1 else [()]
    return dict(zip(keys, values, strict=True))


@pytest.mark.parametrize("name", AGGREGATES)
@settings(max_examples=40)
@given(data=st.data(), by=st.sampled_from([[], ["key"]]))
def test_any_tree_of_partial_states_equals_one_pass_and_duckdb(name, data, by):
    expression, columns = AGGREGATES[name]
    function = load(f"ferry_{name}")
    arguments = ["value", "rank"] if "rank" in expression else ["value"]
    table = data.draw(tables(columns))

    def merge(states, finish):
        return function.merge(
            pa.concat_tables(states), *arguments, schema=table.schema, by=by, finish=finish
        )

    cuts = sorted(data.draw(st.lists(st.integers(0, len(table)), max_size=4)))
    parts = [table[start:end] for start, end in zip([0, *cuts], [*cuts, len(table)], strict=True)]
    states = [function.partial(part, *arguments, by=by) for part in parts]
    while len(states) > 2:
        first, second, *states = data.draw(st.permutations(states))
        states.append(merge([first, second], finish=False))

    judge.register("rows", table)
    query = f"SELECT {', '.join([*by, expression])} FROM rows GROUP BY ALL"
    expected = by_key(pa.table(judge.sql(query)))
    assert by_key(function.apply(table, *arguments, by=by)) == expected
    assert by_key(merge(states, finish=True)) == expected
