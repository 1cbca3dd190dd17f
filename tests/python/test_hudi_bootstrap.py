"""`ferry hudi bootstrap`."""

import datetime
import shutil
import signal
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commands import write
from hudi_sources import (
    PATTERN,
    as_arrow,
    by_id,
    fingerprint,
    flat,
    read,
    rider,
    sets,
    write_batch,
    write_source,
)
from hudi_writes import apaches, fetched_hudi, timeline, upkeep, write_rows  # noqa: F401

ROWS = [rider(number) for number in range(12)]
KEYS = sets("primaryKey=id", "preCombineField=version")


@pytest.fixture(name="bootstrap")
def bootstrap_fixture(cli):
    def bootstrap(mode, *options, source="source", table="t", **keywords):
        return cli("hudi", "bootstrap", "--mode", mode, *options, source, table, **keywords)

    return bootstrap


def own_columns(table):
    """For each partition, how many columns its base file has besides Hudi's five."""
    return {
        str(path.parent.relative_to(table)): len(pq.read_schema(path)) - 5
        for path in table.glob("*/*/*.parquet")
    }


def left_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_files_stay_where_they_are_and_take_upserts(bootstrap, tmp_path, kind):
    source, table = write_source(tmp_path / "source", ROWS), tmp_path / "t"
    pq.write_table(pa.table({"id": pa.array([], pa.int64())}), next(source.glob("*/*")) / "empty")
    before = fingerprint(source)
    done = bootstrap("METADATA_ONLY", *KEYS, *sets(f"type={kind}"))
    assert "12 rows, as in the source; 0 rewritten, 12 left in place" in done.stdout
    assert "INT96" in done.stderr
    assert set(own_columns(table).values()) == {0}
    assert sorted(own_columns(table)) == sorted(
        str(each.relative_to(source)) for each in source.glob("*/*")
    )
    assert [each["instant"] for each in timeline(table)] == ["00000000000001"]
    assert read(table) == ROWS
    assert read(table, "id", "day") == [{"id": row["id"], "day": row["day"]} for row in ROWS]

    changed = [rider(1, 2), rider(4, 2), rider(9, 2), rider(12)]
    late = rider(0) | {"version": 0, "name": "late"}
    write_rows(table, pq.read_table(write_batch(tmp_path / "b", [*changed, late], [rider(2, 2)])))
    wanted = by_id([row for row in ROWS if row["id"] not in (1, 2, 4, 9)] + changed)
    assert read(table) == wanted
    assert read(table, since="00000000000001") == changed
    assert read(table, as_of="00000000000001") == ROWS
    upkeep("compact", table)
    upkeep("clean", table, {"hoodie.clean.commits.retained": "1"})
    assert read(table, read_optimized=True) == wanted
    assert fingerprint(source) == before

    untouched = source / "city=a b%2Fc/day=2024-01-02/000000_0"
    pq.write_table(pq.read_table(untouched, partitioning=None).take([1, 0]), untouched)
    with pytest.raises(Exception, match=r"000000_0 holds some of its rows, and has changed"):
        read(table)


def test_a_pattern_chooses_each_partitions_mode(bootstrap, tmp_path):
    rows = [*map(flat, ROWS)]
    write_source(tmp_path / "source", rows)
    done = bootstrap("FULL_RECORD", *KEYS, *sets(PATTERN + "=city=Oslo/.*"), table="lake/t")
    assert "4 rewritten, 8 left in place" in done.stdout
    widths = own_columns(tmp_path / "lake/t")
    assert widths == {path: 7 if path.startswith("city=Oslo") else 0 for path in widths}
    assert read(tmp_path / "lake/t") == rows
    rows[0], rows[4] = flat(rider(0, 2)), flat(rider(4, 3))
    write_rows(tmp_path / "lake/t", as_arrow([rows[0], rows[4]]))
    assert read(tmp_path / "lake/t") == rows


def test_a_folders_name_is_read_however_it_is_escaped(bootstrap, tmp_path):
    names = {"%C3%A9 1+1": "é 1+1", "ü%3D": "ü=", "100%": "100%", "default": "default"}
    for number, name in enumerate(names):
        (tmp_path / f"source/p={name}").mkdir(parents=True)
        pq.write_table(pa.table({"id": [number]}), tmp_path / f"source/p={name}/0.parquet")
    bootstrap("METADATA_ONLY", *sets("primaryKey=id"))
    assert [row["p"] for row in read(tmp_path / "t")] == list(names.values())
    outcome = write_rows(tmp_path / "t", {"id": range(4), "p": list(names.values())})
    assert (outcome["inserted"], outcome["updated"]) == (0, 4)


def test_text_is_rewritten_and_folders_keep_their_names(bootstrap, tmp_path):
    write(tmp_path, "source/year=2024/month=01/a.csv", "\ufeffid;paid\r\n007;1,50\r\n")
    write(tmp_path, "source/year=2025/month=10/a.csv", "id;paid\n007;2,25\n8;\n")
    bootstrap("FULL_RECORD", *sets("primaryKey=ID"))
    assert sorted(own_columns(tmp_path / "t")) == ["year=2024/month=01", "year=2025/month=10"]
    assert [(*map(str, row.values()),) for row in apaches(tmp_path / "t")] == [
        ("007", "1.50", "2024", "01"),
        ("007", "2.25", "2025", "10"),
        ("8", "None", "2025", "10"),
    ]


def test_a_hive_table_with_partitions_of_two_formats(bootstrap, cli, tmp_path):
    script = """
        CREATE DATABASE shop;
        CREATE TABLE shop.sales (id INT, seen TIMESTAMP, items ARRAY<STRUCT<n: TINYINT>>,
          notes MAP<STRING, DECIMAL(2, 1)>) PARTITIONED BY (day DATE);
        INSERT INTO shop.sales PARTITION (day = '2023-01-01') (id) VALUES (1);
        ALTER TABLE shop.sales SET FILEFORMAT PARQUET;
        INSERT INTO shop.sales PARTITION (day = '2024-01-01')
          SELECT 2, '1969-12-31 23:59:59.5', array(named_struct('n', 7Y)), map('a', 1.5BD)"""
    cli("hive", "--warehouse", "w", "-e", script)
    options = ["--warehouse", "w", *sets("primaryKey=id")]
    done = bootstrap("METADATA_ONLY", *options, source="shop.sales", status=1)
    assert "day=2023-01-01/000000_0 as it is: it is not a Parquet file" in done.stderr
    done = bootstrap("METADATA_ONLY", *options, *sets(PATTERN + "=.*2024.*"), source="shop.sales")
    assert "day is a date or a decimal" in done.stderr
    assert "DROP TABLE would delete" in done.stderr
    seen = datetime.datetime(1969, 12, 31, 23, 59, 59, 500000, datetime.UTC)
    assert [list(row.values()) for row in read(tmp_path / "t")] == [
        [1, None, None, None, datetime.date(2023, 1, 1)],
        [2, seen, [{"n": 7}], [("a", 1.5)], datetime.date(2024, 1, 1)],
    ]


def test_duplicate_and_null_keys_are_reported_before_anything_is_written(bootstrap, tmp_path):
    keys = {"a": ["x", "x", "x", None, "", "y"], "b": ["y", "z"]}
    for part, values in keys.items():
        (tmp_path / f"source/p={part}").mkdir(parents=True)
        pq.write_table(pa.table({"id": values}), tmp_path / f"source/p={part}/0.parquet")
    options = sets("primaryKey=id")
    report = bootstrap("METADATA_ONLY", *options, status=1).stderr
    assert "id is NULL or empty: 2." in report
    assert "Duplicate keys: 1.\n  id=x, p=a: 3 rows\n" in report
    options += sets("hoodie.index.type=GLOBAL_SIMPLE")
    report = bootstrap("FULL_RECORD", *options, status=1).stderr
    assert "Duplicate keys: 2.\n  id=x: 3 rows\n  id=y: 2 rows\n" in report
    assert left_in(tmp_path) == ["source"]


PARTITIONED = "hoodie.datasource.write.partitionpath.field="


@pytest.mark.parametrize(
    ("column", "setting", "cause"),
    [
        (pa.array([1, 2], pa.uint32()), "type=cow", "column v is stored as"),
        (pa.array([1, 2]), PARTITIONED + "v", "only its folder has p, which is no partition"),
        (pa.array([1, 2]), PARTITIONED + "p,v", "it has rows of both p=a/v=1 and p=a/v=2"),
    ],
)
def test_a_file_that_cannot_stay_is_named(bootstrap, tmp_path, column, setting, cause):
    (tmp_path / "source/p=a").mkdir(parents=True)
    pq.write_table(pa.table({"id": [1, 2], "v": column}), tmp_path / "source/p=a/0.parquet")
    done = bootstrap("METADATA_ONLY", *sets("primaryKey=id", setting), status=1)
    assert f"p=a/0.parquet as it is: {cause}" in done.stderr
    assert left_in(tmp_path) == ["source"]


def test_wrong_usage_changes_nothing(bootstrap, tmp_path):
    write(tmp_path, "source/a.csv", "id,version\n1,1\n")
    write_rows(tmp_path / "made", {"id": [1]}, {"primaryKey": "id"})
    before = fingerprint(tmp_path)
    for mode, options, table, status, cause in [
        ("FULL_RECORD", KEYS, "source/new/t", 2, "is within the source"),
        ("FULL_RECORD", KEYS, "made", 1, "is a Hudi table already"),
        ("FULL_RECORD", [], "t", 2, "needs a key"),
        ("FULL", KEYS, "t", 2, "FULL_RECORD or METADATA_ONLY, not 'FULL'"),
        ("METADATA_ONLY", KEYS, "t", 1, "needs Parquet files"),
    ]:
        assert cause in bootstrap(mode, *options, table=table, status=status).stderr
    assert fingerprint(tmp_path) == before


def test_a_killed_bootstrap_leaves_no_table_and_the_next_cleans_up(bootstrap, ferry_path, tmp_path):
    (tmp_path / "source").mkdir()
    pq.write_table(pa.table({"id": range(1000)}), tmp_path / "source/0.parquet")
    options = ["--mode=METADATA_ONLY", *sets("primaryKey=id")]
    with subprocess.Popen(
        [ferry_path, "hudi", "bootstrap", *options, "source", "t"], cwd=tmp_path
    ) as process:
        while process.poll() is None and not any(tmp_path.glob(".ferry-draft-*/*/*.parquet")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (tmp_path / "t").exists()
    bootstrap("METADATA_ONLY", *sets("primaryKey=id"))
    assert left_in(tmp_path) == ["source", "t"]
    assert len(read(tmp_path / "t")) == 1000
    shutil.rmtree(tmp_path / "source")
    with pytest.raises(Exception, match="has gone since the bootstrap"):
        read(tmp_path / "t")
