"""A real cluster of two worker processes gives what one process gives."""

import os
import shutil
import signal
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

import ferry
import ferry.dask

BINDINGS = "dev.ferry.testing.Bindings$"
HIVE_AVERAGE = "org.apache.hadoop.hive.ql.udf.generic.GenericUDAFAverage"
NUMBERS = np.arange(6000)
TABLE = pa.table(
    {
        "n": NUMBERS,
        # Only some partitions have nulls, which must not change where a key is sent.
        "key": pa.array(NUMBERS % 37, mask=NUMBERS < 50),
        "few": (NUMBERS % 3).astype("int32"),
        "letter": [chr(97 + n % 26) for n in NUMBERS],
    }
)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


@pytest.fixture
def frame(client):
    return dd.from_pandas(TABLE.to_pandas(types_mapper=pd.ArrowDtype), npartitions=6)


def rows(result):
    table = result if isinstance(result, pa.Table) else pa.table(result.reset_index(drop=True))
    return sorted(table.to_pylist(), key=repr)


def test_jars_reach_the_workers_by_content(frame, testing_jar, tmp_path):
    jar = shutil.copy(testing_jar, tmp_path / "private.jar")
    divide = ferry.Scalar(BINDINGS + "Divide", jar)
    halves = ferry.dask.apply(divide, frame, "n", 2, name="half")
    os.remove(jar)
    assert halves.compute()["half"].tolist() == (NUMBERS // 2).tolist()


def test_a_table_function_maps_over_partitions(frame, testing_jar):
    steps = ferry.TableFunction(BINDINGS + "Steps", testing_jar)
    result = ferry.dask.apply(steps, frame, "few", outer=True).compute()
    assert rows(result) == rows(steps.apply(TABLE, "few", outer=True))


@pytest.mark.parametrize("by", [[], ["key"], ["few", "key"]])
@pytest.mark.parametrize("name, column", [(BINDINGS + "Join", "letter"), (HIVE_AVERAGE, "n")])
def test_aggregates_equal_one_process(frame, testing_jar, name, column, by):
    function = ferry.Aggregate(name, testing_jar)
    result = ferry.dask.aggregate(function, frame, column, by=by).compute()
    assert rows(result) == rows(function.apply(TABLE, column, by=by))


def test_failures_keep_their_kind(frame, testing_jar):
    with pytest.raises(ferry.JavaError, match="ArithmeticException"):
        ferry.dask.apply(ferry.load(BINDINGS + "Divide", testing_jar), frame, 1, "n").compute()
    with pytest.raises(ferry.Error, match="stateful"):
        ferry.dask.apply(ferry.load(BINDINGS + "RowNumber", testing_jar), frame)


def test_a_column_whose_type_the_frame_does_not_know_is_refused(frame):
    count = ferry.Aggregate("ferry_count")
    for dtype, advice in [("category", "categorize"), (object, "ArrowDtype")]:
        with pytest.raises(ferry.MismatchError, match=advice):
            ferry.dask.aggregate(count, frame.astype({"n": dtype}), "n")


def test_a_worker_killed_midway_changes_nothing(client, frame, testing_jar, tmp_path):
    workers = set(client.run(os.getpid).values())
    hung = tmp_path / "hung"
    hang_once = ferry.Scalar(BINDINGS + "Hang#once", testing_jar)
    average = ferry.Aggregate(HIVE_AVERAGE)
    slow = ferry.dask.apply(hang_once, frame, "n", 3500, pa.scalar(str(hung)), name="n")
    future = client.compute(ferry.dask.aggregate(average, slow, "n", by="key"))
    while not (files := list(hung.glob("*"))):
        assert not future.done(), future.result()
        time.sleep(0.02)
    assert int(files[0].name) in workers
    os.kill(int(files[0].name), signal.SIGKILL)
    assert rows(future.result()) == rows(average.apply(TABLE, "n", by="key"))
