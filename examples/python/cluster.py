"""A scalar and an aggregate on a Dask cluster. Needs the extra `dask`."""

from pathlib import Path

import dask.dataframe as dd
from distributed import Client

import ferry
import ferry.dask

TRIPS = Path(__file__).parents[1] / "data" / "trips.csv"


def main() -> None:
    tip_percent = ferry.Scalar("dev.ferry.examples.TipPercent", ferry.EXAMPLES_JAR)
    greatest = ferry.Aggregate("ferry_max")
    # Give Client a scheduler's address to use a cluster that is already running.
    with Client(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"):
        trips = dd.read_csv(TRIPS).repartition(npartitions=2)
        tips = ferry.dask.apply(tip_percent, trips, "tip", "fare", name="percent")
        best = ferry.dask.aggregate(greatest, tips, "percent", by="borough", name="best")
        print(best.compute().sort_values("borough").to_csv(index=False), end="")


if __name__ == "__main__":
    main()
