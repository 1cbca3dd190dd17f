"""One job on a cluster of one worker process and on one of two, taking turns."""

import statistics
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from distributed import Client

import ferry
import ferry.dask

PARTITIONS = 8
ROWS = 1_000_000
ROUNDS = 3


def partition(number):
    ids = pa.array(np.arange(number * ROWS, (number + 1) * ROWS))
    emails = pc.binary_join_element_wise("user", ids.cast(pa.string()), "@example.com", "")
    table = pa.table({"key": pc.bit_wise_and(ids, 1023), "email": emails})
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def main():
    mask = ferry.Scalar("dev.ferry.examples.MaskEmail", ferry.EXAMPLES_JAR)
    greatest = ferry.Aggregate("ferry_max")
    frame = dd.from_map(partition, range(PARTITIONS))
    masked = ferry.dask.apply(mask, frame, "email", name="email")
    job = ferry.dask.aggregate(greatest, masked, "email", by="key", partitions=2)

    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    times = {1: [], 2: []}
    results = []
    with Client(n_workers=1, **options) as one, Client(n_workers=2, **options) as two:
        for _ in range(1 + ROUNDS):
            for workers, client in ((1, one), (2, two)):
                start = time.perf_counter()
                result = job.compute(scheduler=client)
                times[workers].append(time.perf_counter() - start)
                results.append(result.sort_values("key", ignore_index=True))
    assert all(result.equals(results[0]) for result in results)
    alone, together = (statistics.median(times[workers][1:]) for workers in (1, 2))
    print(
        f"Dask, making, masking and grouping {PARTITIONS * ROWS:,} rows: {alone:.2f} s on one "
        f"worker, {together:.2f} s on two, {alone / together:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
