"""Writes the same Hudi tables with `ferry merge --into` and with Spark, each on all cores.

ferry's time is that of its whole process. Spark's is that of one write in a session that has
loaded and upserted before, except from a cold start. Each is timed once, as that takes minutes.
The files take 6 GB in TMPDIR.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from commands import measure, query
from records import FERRY, QUICK, ROOT, Record

sys.path.append(str(ROOT / "tests" / "python"))

from hudi_spark import spark_session  # noqa: E402

ROWS = 20_000 if QUICK else 5_000_000
MEMORY_MIB = 1024
WRITE = "hoodie.datasource.write."
SETTINGS = {
    "hoodie.table.name": "trips",
    WRITE + "recordkey.field": "id",
    "hoodie.table.ordering.fields": "version",
    WRITE + "partitionpath.field": "city",
}
# ferry keeps no metadata table, so Spark is spared it too.
SPARK_SETTINGS = {"hoodie.metadata.enable": "false"}

Writer = Callable[[Path, Path, dict[str, str]], object]


def make_trips(path: Path, rows: int, every: int = 1) -> Path:
    """Every so many of the rows. With gaps they are a later version, spread over all files."""
    select = f"""
        SELECT i AS id, {1 if every == 1 else 2}::BIGINT AS version,
               TIMESTAMPTZ '2026-01-01 00:00:00+00' + to_seconds(hash(i) % 10000000) AS pickup,
               (hash(i, {every}) % 5000 / 100)::DOUBLE AS fare,
               'rider' || hash(i, 1) % 1000000 || '@example.com' AS rider,
               'city' || hash(i, 2) % 10 AS city
        FROM range(0, {rows}, {every}) AS t(i)"""
    query(f"COPY ({select}) TO '{path.name}'", path.parent)
    return path


def with_ferry(
    source: Path, table: Path, settings: dict[str, str], *options: str
) -> tuple[float, float]:
    sets = [f"--set={key}={value}" for key, value in (SETTINGS | settings).items()]
    return measure([FERRY, "merge", "--into", table, *sets, *options, source])


def start_spark(folder: Path) -> Writer:
    spark = spark_session(FERRY, folder, **{"spark.driver.memory": "6g"})

    def write(source: Path, table: Path, settings: dict[str, str]) -> None:
        rows = spark.read.parquet(str(source)).write.format("hudi").mode("append")
        rows.options(**SETTINGS | SPARK_SETTINGS | settings).save(str(table))

    return write


def with_cold_spark(source: Path, table: Path, settings: dict[str, str]) -> None:
    subprocess.run([sys.executable, __file__, "--upsert", source, table], check=True)


def check(table: Path, rows: int, updated: int) -> None:
    select = f"SELECT count(*), count(*) FILTER (version = 2) FROM '{table.name}'"
    if (found := query(select, table.parent).split()[-1]) != f"{rows},{updated}":
        sys.exit(f"{table} has {found} rows and updates, not {rows},{updated}")


def race(
    case: str,
    writers: dict[str, Writer],
    source: Path,
    settings: dict[str, str],
    *,
    start_from: Path | None = None,
    updated: int = 0,
) -> None:
    """Each writer has a table under its name, which begins as its own in `start_from`."""
    for name, write in writers.items():
        table = source.parent / "written" / name
        shutil.rmtree(table, ignore_errors=True)
        if start_from is not None:
            shutil.copytree(start_from / name, table)
        began = time.perf_counter()
        write(source, table, settings)
        Record(f"Hudi: {case}", 0, name, "s", [time.perf_counter() - began]).print()
        check(table, ROWS, updated)


def against_spark(folder: Path) -> None:
    whole = make_trips(folder / "whole.parquet", ROWS)
    changes = make_trips(folder / "changes.parquet", ROWS, 20)
    few = make_trips(folder / "few.parquet", ROWS, ROWS // 1000)
    spark = start_spark(folder)
    writers: dict[str, Writer] = {"ferry": with_ferry, "Spark": spark}
    load = {WRITE + "operation": "bulk_insert"}
    spark(changes, folder / "warm-up", load)
    spark(few, folder / "warm-up", {})

    race("load", writers, whole, load)
    loaded = (folder / "written").rename(folder / "copy-on-write")
    race("upsert, copy-on-write", writers, changes, {}, start_from=loaded, updated=ROWS // 20)
    cold = writers | {"Spark": with_cold_spark}
    race("cold upsert", cold, few, {}, start_from=loaded, updated=1000)

    logged = {WRITE + "table.type": "MERGE_ON_READ"}
    loaded = folder / "merge-on-read"
    for name, write in writers.items():
        write(whole, loaded / name, load | logged)
    race("upsert, merge-on-read", writers, changes, logged, start_from=loaded, updated=ROWS // 20)


def memory(folder: Path) -> None:
    Record("Hudi: memory", 0, "--memory-mib", "MB", [MEMORY_MIB]).print()
    table, rows, limit = folder / "table", 10 * ROWS, f"--memory-mib={MEMORY_MIB}"
    for work, every, operation in [("load", 1, "bulk_insert"), ("upsert", 20, "upsert")]:
        source = make_trips(folder / "source.parquet", rows, every)
        _, peak = with_ferry(source, table, {WRITE + "operation": operation}, limit)
        Record("Hudi: memory", 0, work, "MB", [peak]).print()
    check(table, rows, rows // 20)


if __name__ == "__main__":
    # What ferry and Spark print must not get among the records.
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        if sys.argv[1] == "--upsert":
            start_spark(Path(name))(Path(sys.argv[2]), Path(sys.argv[3]), {})
        else:
            {"spark": against_spark, "memory": memory}[sys.argv[1]](Path(name))
