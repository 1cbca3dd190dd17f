"""States that an earlier release wrote still open. A line of states-N.txt has a class, its
arguments and the state of ROWS in format N. Those files never change."""

import base64
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

import ferry

NESTED = pa.struct(
    {"day": pa.date32(), "at": pa.timestamp("us"), "tags": pa.map_(pa.string(), pa.binary())}
)
VALUE = {"day": date(1969, 1, 2), "at": datetime(2020, 1, 2, 3, 4, 5, 6), "tags": [("k", b"\0")]}
ROWS = pa.table(
    {
        "whole": [3, -5],
        "real": [1.5, 2.0],
        "exact": pa.array([Decimal("1.25"), Decimal("2.00")], pa.decimal128(9, 2)),
        "text": ["é", "a"],
        "nested": pa.array([None, VALUE], NESTED),
    }
)
STORED = [
    line.split()
    for path in sorted(Path(__file__).parent.glob("states-*.txt"))
    for line in path.read_text().splitlines()
]


@pytest.mark.parametrize(("name", "arguments", "state"), STORED, ids=[s[0] for s in STORED])
def test_a_stored_state_gives_the_result_of_its_rows(name, arguments, state, examples_jar):
    function = ferry.Aggregate(name, examples_jar)
    columns = arguments.split(",")
    states = pa.table({"ferry_state": [base64.b64decode(state)]})
    merged = function.merge(states, *columns, schema=ROWS.schema)
    assert merged[0].to_pylist() == function.apply(ROWS, *columns)[0].to_pylist() != [None]
