"""Leaves as vector code, from a host's side. Expected values come from NumPy and pyarrow."""

import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import ferry
from authors import as_json

LEAVES = "dev.ferry.testing.Leaves"
ROWS = 5000


@pytest.fixture
def lifted(testing_jar):
    def load(method, **properties):
        properties = {"vectorize": "on", **properties}
        return ferry.Scalar(LEAVES + method, testing_jar, properties=properties)

    return load


def column(seed, dtype, null_share=0.0, offset=0, rows=ROWS):
    random = np.random.default_rng(seed)
    values = random.integers(-100, 100, rows + offset).astype(dtype)
    mask = random.random(rows + offset) < null_share if null_share else None
    return pa.array(values, mask=mask)[offset:]


def assert_lifted_result(function, arguments, expected):
    assert function(*arguments).combine_chunks().equals(expected)
    assert function.counters["vectorized_rows"] > 0.9 * len(expected)


@pytest.mark.parametrize("offsets", [(0, 0), (1, 0), (7, 64), (63, 129)])
@pytest.mark.parametrize("null_share", [0, 0.06, 0.9, 1])
@pytest.mark.parametrize(
    ("method", "reference"), [("#add", pc.add), ("#addBoxed", pc.add), ("#firstOf", pc.coalesce)]
)
def test_nulls_at_any_offset(lifted, method, reference, null_share, offsets):
    a, b = (column(seed, "int64", null_share, at) for seed, at in enumerate(offsets))
    assert_lifted_result(lifted(method), (a, b), reference(a, b))


def test_a_constant_argument(lifted):
    a = column(1, "int64", 0.1)
    assert_lifted_result(lifted("#add"), (a, pa.scalar(7)), pc.add(a, 7))
    assert_lifted_result(lifted("#firstOf"), (a, pa.scalar(7)), pc.coalesce(a, 7))
    assert lifted("#firstOf")(a, pa.scalar(None, pa.int64())).combine_chunks().equals(a)


def test_mixed_widths_and_booleans(lifted):
    count, weight = column(1, "int32", 0.1, 3), column(2, "float32")
    doubled = pc.greater(column(3, "int8", 0.1, rows=ROWS + 5), 0)[5:]
    product = pc.multiply(count.cast("float64"), weight.cast("float64"))
    expected = pc.if_else(doubled, pc.multiply(product, 2), product)
    assert_lifted_result(lifted("#weigh"), (count, weight, doubled), expected)

    value, low, high = column(4, "int16", 0.1), column(5, "int8"), column(6, "int64")
    expected = pc.and_(pc.greater_equal(value, low), pc.less(value, high))
    # Narrower vectors have no shape for as few bytes as they hold longs.
    assert_lifted_result(lifted("#isBetween", vectorize="512"), (value, low, high), expected)


def test_casts_saturate(lifted):
    values = pa.array([float("nan"), 1e300, -1e300, -0.9, 2147483647.5] * 1000)
    expected = pa.array([0, 2**31 - 1, -(2**31), 0, 2**31 - 1] * 1000, pa.int32())
    assert_lifted_result(lifted("#saturate"), (values,), expected)


def test_a_final_field(lifted):
    values = column(1, "float64")
    assert_lifted_result(lifted("$Scale"), (values,), pc.multiply(values, 2.5))


@pytest.mark.parametrize("row", [0, 63, 64, 4321, ROWS - 1])
def test_a_failing_row_is_named(lifted, row):
    a = np.ones(ROWS, "int64")
    a[row] = 2**63 - 1
    with pytest.raises(ferry.JavaError, match="long overflow") as failure:
        lifted("#addExactly")(a, 1)
    assert failure.value.row == row
    passed_over = lifted("#addExactly", on_error="null")(a, 1).to_pylist()
    assert passed_over == [None if i == row else 2 for i in range(ROWS)]


def test_the_bytes_under_a_null_raise_nothing(lifted):
    divisors = np.arange(ROWS, dtype="int32") % 5
    b = pa.array(divisors, mask=divisors == 0)
    a = column(1, "int32")
    assert_lifted_result(lifted("#divide"), (a, b), pc.divide(a, b))


def test_off_and_short_queries_stay_scalar(lifted):
    a = column(1, "int64")
    for function in lifted("#add", vectorize="off"), lifted("#add", vectorize="auto"):
        assert function(a, a).combine_chunks().equals(pc.add(a, a))
        assert function.counters["vectorized_rows"] == 0


def test_a_long_query_lifts_by_itself(lifted):
    function = lifted("#addBoxed", vectorize="auto")
    a, b = (column(seed, "int64", 0.06, rows=100_000) for seed in range(2))
    expected = pc.add(a, b)
    deadline = time.monotonic() + 60
    while function.counters["vectorized_rows"] < 10 * len(a) and time.monotonic() < deadline:
        assert function(a, b).combine_chunks().equals(expected)
    assert function.counters["vectorized_rows"] >= 10 * len(a)


@pytest.mark.parametrize(
    ("method", "obstacle"),
    [("#sine", "Math.sin"), ("#sumTo", "loop"), ("$Running", "an assignment")],
)
def test_describe_names_the_obstacle(cli, testing_jar, lifted, method, obstacle):
    text = cli("describe", "--jar", testing_jar, "--class", LEAVES + method).stdout
    assert obstacle in text.partition("Vector code: no, because of ")[2].splitlines()[0]
    function = lifted(method)
    function(column(1, "int64"))
    assert function.counters["vectorized_rows"] == 0


def test_bench_says_that_it_was_lifted_and_prints_nothing_else(cli, testing_jar):
    options = "--jar", testing_jar, "--class", f"{LEAVES}#add", "--property", "vectorize=on"
    assert "Vector code: yes" in cli("describe", *options[:4]).stdout
    report = as_json(cli, "bench", *options, "--seconds", "0.2")
    assert report["vector_obstacle"] == "" and report["vectorized_rows"] > 0


def test_sql_counts_lifted_rows_in_silence(cli, testing_jar):
    done = cli(
        "sql",
        "--format=csv",
        "-c",
        f"""CREATE TEMPORARY FUNCTION plus AS '{LEAVES}#addBoxed' USING JAR '{testing_jar}'
            PROPERTIES ('vectorize' = 'on');
            SELECT count(*) AS wrong FROM (SELECT nullif(i, i // 7 * 7) a, i FROM range(99999) t(i))
            WHERE plus(a, i) IS DISTINCT FROM a + i;
            SHOW FUNCTION COUNTERS""",
    )
    _, wrong, names, values = done.stdout.split()[:2] + done.stdout.splitlines()[-2:]
    assert (wrong, done.stderr) == ("0", "")
    assert names.endswith("vectorized_rows,cached_rows,vector_obstacle")
    assert int(values.split(",")[-3]) > 80_000
