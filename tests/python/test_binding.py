"""The Python module, as its users call it."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ferry

BINDINGS = "dev.ferry.testing.Bindings$"


@pytest.fixture
def load(testing_jar):
    return lambda nested, **options: ferry.load(BINDINGS + nested, testing_jar, **options)


@pytest.mark.parametrize(
    "column",
    [list, np.array, pa.array, pl.Series, pd.Series, lambda v: pa.chunked_array([v[:1], v[1:]])],
)
def test_a_scalar_takes_columns_from_any_library(load, column):
    assert load("Divide")(column([6, 9, -8]), pa.array([3, None, 2])).to_pylist() == [2, None, -4]


@pytest.mark.parametrize("table", [dict, pa.table, pa.record_batch, pl.DataFrame, pd.DataFrame])
def test_every_family_takes_tables_from_any_library(load, table):
    data = table({"k": ["a", "b", "a"], "n": [2, 0, 1]})
    assert load("Divide").apply(data, 4, 2, name="q").to_pydict()["q"] == [2, 2, 2]
    assert load("Steps").apply(data, "n").to_pydict() == {
        "k": ["a", "a", "a"],
        "n": [2, 2, 1],
        "step": [0, 1, 0],
        "square": [0, 1, 0],
    }
    sums = ferry.Aggregate("ferry_sum").apply(data, "n", by="k", name="total")
    assert sums.to_pydict() == {"k": ["a", "b"], "total": [3, 0]}


def test_polars_s_own_layouts_are_repeated_and_grouped(load):
    frame = pl.DataFrame({"n": [1, 2], "tags": [[{"t": "a"}], None], "kind": ["x", "x"]})
    frame = frame.cast({"n": pl.Int32, "kind": pl.Categorical})
    assert load("Steps").apply(frame, "n")["tags"].to_pylist() == [[{"t": "a"}], None, None]
    counts = ferry.Aggregate("ferry_count").apply(frame, "n", by="kind", name="n")
    assert counts.to_pydict() == {"kind": ["x"], "n": [2]}


def test_results_go_back_into_polars_and_pandas(load):
    frame = pd.DataFrame({"n": [4, 6]}, index=["x", "y"])
    result = load("Divide").apply(frame, "n", 2, name="half")
    assert result.to_pandas()["half"].to_dict() == {"x": 2, "y": 3}
    assert pl.DataFrame(result)["half"].to_list() == [2, 3]


def test_constants_and_properties_reach_the_set_up(load):
    prefix = load("Prefix", properties={"my.joint": "-"})
    assert prefix(["a", None], "x").to_pylist() == ["x-a", None]
    assert prefix.apply({"t": ["a"]}, "t", pa.scalar("y"), name="t").to_pydict() == {"t": ["y-a"]}
    assert load("Seven")().to_pylist() == [7]


def test_empty_input_keeps_its_types(load):
    empty = pa.table({"n": pa.nulls(0, pa.int32())})
    assert load("Divide")(empty["n"], 1).type == pa.int64()
    assert load("Steps")(empty["n"]).schema.names == ["step", "square"]
    assert ferry.Aggregate("ferry_count").apply(empty, "n", name="c").to_pydict() == {"c": [0]}
    assert ferry.Aggregate("ferry_count").apply(empty, "n", by="n").num_rows == 0


def test_input_is_not_copied(load):
    table = pa.table({"n": pa.arange(0, 1_000_000)})
    before = pa.default_memory_pool().total_bytes_allocated()
    result = load("Divide").apply(table, "n", 2, name="q")
    assert pa.default_memory_pool().total_bytes_allocated() - before < 10_000
    assert result["n"].chunk(0).buffers()[1].address == table["n"].chunk(0).buffers()[1].address


def test_a_stream_is_read_as_asked_and_keeps_one_instance(load):
    read = []

    def endless():
        while True:
            read.append(1)
            yield pa.record_batch({"n": [0, 0]})

    source = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), endless())
    stream = load("RowNumber").stream(source, name="row")
    assert [stream.read_next_batch()["row"].to_pylist() for _ in range(2)] == [[1, 2], [3, 4]]
    assert len(read) == 2


def test_a_table_function_pauses_and_has_an_outer_form(load):
    steps = load("Steps")
    assert steps.stream({"n": [2**31 - 1]}, "n").read_next_batch()["square"][3].as_py() == 9
    result = steps.apply({"n": [0, 1, None]}, "n", names=["i", "s"], outer=True)
    assert result.to_pydict() == {"n": [0, 1, None], "i": [None, 0, None], "s": [None, 0, None]}


def test_groups_hold_across_batches_with_nulls_and_several_keys():
    numbers = np.arange(300_000)
    table = pa.table(
        {
            "a": pa.array(numbers % 70_001, mask=numbers % 11 == 0),
            "b": pa.array(np.array(["x", "y", None])[numbers % 3]).dictionary_encode(),
            "c": np.array([0.0, -0.0, np.nan, -np.nan])[numbers % 4],
            "n": numbers,
        }
    )
    stream = table.to_reader(max_chunksize=7_001)
    ours = ferry.Aggregate("ferry_sum").apply(stream, "n", by=["a", "b", "c"], name="s")
    theirs = duckdb.sql("SELECT a, b, c, sum(n)::BIGINT FROM 'table' GROUP BY ALL")
    assert ours.num_rows == len(theirs)
    assert duckdb.sql("FROM ours EXCEPT FROM theirs").fetchall() == []


def test_partial_states_merge_in_row_order(load):
    join = load("Join")
    table = pa.table({"k": [1, 2, 1, 1], "t": list("abcd")})
    partials = pa.concat_tables(join.partial(part, "t", by="k") for part in (table[:3], table[3:]))
    merged = join.merge(partials, "t", schema=table.schema, by="k", name="all")
    assert merged.to_pydict() == {"k": [1, 2], "all": ["acd", "b"]}
    with pytest.raises(ferry.BadValueError):
        ferry.Aggregate("ferry_max").merge(partials, "t", schema=table.schema, by="k")


def test_windows(load):
    letters = pa.chunked_array([["a", "b"], ["c"]])
    assert load("Join").window(letters).to_pylist() == ["a", "ab", "abc"]
    assert load("Join").window(letters, preceding=0, following=1).to_pylist() == ["ab", "bc", "c"]


def test_a_java_failure_has_the_row_and_the_trace(load):
    divide = load("Divide")
    table = pa.table({"n": pa.chunked_array([[1, 2], [3, 0]])})
    with pytest.raises(ferry.JavaError, match="ArithmeticException") as caught:
        divide.apply(table, 1, "n")
    failure = pickle.loads(pickle.dumps(caught.value))
    assert (failure.row, failure.status) == (3, "thrown")
    assert "Bindings$Divide.evaluate" in failure.trace
    assert divide(6, 3).to_pylist() == [2]


def test_mistakes_are_named(load, testing_jar):
    divide = load("Divide", name="n")
    for mistake, kind, text in [
        (lambda: load("Divid"), ferry.NotFoundError, "Divide"),
        (lambda: ferry.Scalar("a.B", "absent.jar"), ferry.NotFoundError, "absent.jar"),
        (lambda: ferry.Aggregate(BINDINGS + "Divide", testing_jar), TypeError, "aggregate"),
        (lambda: load("Divide", return_type="INT"), TypeError, "return_type"),
        (lambda: load("Divide", returns="intger")(1, 1), ferry.Error, "INTEGER"),
        (lambda: divide(["a"], 1), ferry.MismatchError, "VARCHAR"),
        (lambda: divide([1], [1, 2]), ferry.MismatchError, "differ in length"),
        (lambda: divide.apply({"fare": [1]}, "fair", 1), ferry.NotFoundError, "mean 'fare'"),
        (lambda: divide.apply({"n": [1]}, "n", 1), ferry.MismatchError, "name the result"),
        (lambda: divide.apply("trips.csv", "n", 1), ferry.MismatchError, "not a table"),
    ]:
        with pytest.raises(kind, match=text):
            mistake()


def test_a_function_describes_itself(load):
    divide = load("Divide")
    assert divide.info.signatures == (ferry.Signature(("BIGINT", "BIGINT"), False, "BIGINT"),)
    divide([1, 2, 3], 1)
    assert divide.counters["rows"] == 3


def test_the_gil_is_released(load):
    meet = load("Meet")
    with ThreadPoolExecutor(2) as pool:
        arrivals = [pool.submit(meet) for _ in range(2)]
    assert sorted(arrival.result()[0].as_py() for arrival in arrivals) == [0, 1]


def test_a_pickle_runs_in_a_spawned_process(load):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(load("Divide"), [8], 2).result().to_pylist() == [4]


def start_python(testing_jar, name, script):
    head = f"import ferry\nfunction = ferry.load({BINDINGS + name!r}, {str(testing_jar)!r})\n"
    return subprocess.Popen(
        [sys.executable, "-c", head + script], stdout=subprocess.PIPE, text=True
    )


def test_after_fork_the_error_says_to_spawn(testing_jar):
    script = """
import multiprocessing
function(1, 1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply(function, (1, 1))
    except ferry.Error as error:
        print(error)
"""
    assert "spawn" in start_python(testing_jar, "Divide", script).communicate(timeout=60)[0]


def test_ctrl_c_stops_a_function_and_ferry_goes_on(testing_jar, tmp_path):
    begun = tmp_path / "begun"
    script = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    function({str(begun)!r})
except KeyboardInterrupt:
    print("interrupted", ferry.Aggregate("ferry_sum")([1, 2]))
"""
    with start_python(testing_jar, "Hang", script) as child:
        try:
            while not begun.exists() and child.poll() is None:
                time.sleep(0.02)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=30)[0] == "interrupted 3\n"
        finally:
            child.kill()


def test_one_call_attaches_ferry_to_duckdb(testing_jar):
    with pytest.raises(ferry.Error, match="allow_unsigned_extensions"):
        ferry.attach(duckdb.connect())
    with ferry.connect() as connection:
        statement = f"CREATE TEMPORARY FUNCTION div AS '{BINDINGS}Divide' USING JAR '{testing_jar}'"
        connection.execute("CALL ferry(?)", [statement]).fetchall()
        assert connection.sql("SELECT div(84, 2)").fetchall() == [(42,)]
