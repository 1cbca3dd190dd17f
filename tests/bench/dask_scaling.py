"""One job on a cluster of one worker process and on one of two, taking turns."""

from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from distributed import Client

import ferry
import ferry.dask
from records import QUICK, race

PARTITIONS = 8
ROWS = 10_000 if QUICK else 1_000_000


def partition(number):
    ids = pa.array(np.arange(number * ROWS, (number + 1) * ROWS))
    emails = pc.binary_join_element_wise("user", ids.cast(pa.string()), "@example.com", "")
    table = pa.table({"key": pc.bit_wise_and(ids, 1023), "email": emails})
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def compute(job, client):
    return job.compute(scheduler=client).sort_values("key").to_dict("list")


def main():
    mask = ferry.Scalar("dev.ferry.examples.MaskEmail", ferry.EXAMPLES_JAR)
    greatest = ferry.Aggregate("ferry_max")
    frame = dd.from_map(partition, range(PARTITIONS))
    masked = ferry.dask.apply(mask, frame, "email", name="email")
    job = ferry.dask.aggregate(greatest, masked, "email", by="key", partitions=2)

    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with Client(n_workers=1, **options) as one, Client(n_workers=2, **options) as two:
        clusters = {
            "one worker": partial(compute, job, one),
            "two workers": partial(compute, job, two),
        }
        race("dask", 0, PARTITIONS * ROWS, clusters, rounds=3, warm_up=1)


if __name__ == "__main__":
    main()
