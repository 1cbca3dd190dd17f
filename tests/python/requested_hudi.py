"""Spark with Hudi's bundle judges ferry's tables: `./build.sh test hudi`."""

import json
from urllib.parse import unquote

import pyarrow.parquet as pq
import pytest

from engine_jars import BRIEF
from hudi_sources import PATTERN, SCHEMA, by_id, flat, read, rider, sets, write_batch, write_source
from hudi_spark import spark_session
from metastore_server import Metastore

WRITE = "hoodie.datasource.write."
SYNC = "hoodie.datasource.hive_sync."
KEYS = ["primaryKey=id", "preCombineField=version"]
FOLDERS = [WRITE + "hive_style_partitioning=true", WRITE + "partitionpath.urlencode=true"]
BY_CITY = [*KEYS, WRITE + "partitionpath.field=city", *FOLDERS]
BY_TWO = [*KEYS, WRITE + "partitionpath.field=city,day", *FOLDERS]
FIRST = [rider(number) for number in range(12)]

MERGED = {
    "unpartitioned": KEYS,
    "copy-on-write": BY_CITY,
    "merge-on-read": [*BY_TWO, "type=mor"],
    "two-keys": ["primaryKey=id,day", *BY_CITY[1:]],
    "bulk-insert": [*BY_CITY, WRITE + "operation=bulk_insert"],
    "version-6": [*BY_CITY, "hoodie.write.table.version=6"],
    "version-6-merge-on-read": [*BY_CITY, "type=mor", "hoodie.write.table.version=6"],
    "version-8-merge-on-read": [*BY_CITY, "type=mor", "hoodie.write.table.version=8"],
}
# The mode, settings, and how the source's files are written.
AS_HIVE, AS_SPARK = {}, {"name": "part-0.parquet", "int96": False}
BOOTSTRAPPED = {
    "full-record": ("FULL_RECORD", KEYS, AS_HIVE),
    "metadata-only": ("METADATA_ONLY", KEYS, AS_SPARK),
    "metadata-only-merge-on-read": ("METADATA_ONLY", [*KEYS, "type=mor"], AS_SPARK),
    "metadata-only-of-hive": ("METADATA_ONLY", KEYS, AS_HIVE),
    "metadata-only-of-hive-merge-on-read": ("METADATA_ONLY", [*KEYS, "type=mor"], AS_HIVE),
    "both-modes": ("METADATA_ONLY", [*KEYS, PATTERN + "=.*-01"], AS_SPARK),
}
# The metadata table is Spark's default, and slow, so only some kinds have it.
OLD_LISTS = "parquet.avro.write-old-list-structure"
WITH_METADATA = {"hoodie.metadata.enable": "true"}
MERGER = "hoodie.write.record.merge.custom.implementation.classes"
FOR_INT96 = {MERGER: "org.apache.hudi.DefaultSparkRecordMerger"}
SPARKS_OPTIONS = {
    "unpartitioned": {OLD_LISTS: "false"},  # Its one file has a NULL in a list.
    "copy-on-write": WITH_METADATA,
    "merge-on-read": WITH_METADATA,
    "metadata-only": WITH_METADATA,
    "metadata-only-of-hive": FOR_INT96,
    "metadata-only-of-hive-merge-on-read": FOR_INT96
    | {"hoodie.logfile.data.block.format": "parquet"},
}


@pytest.fixture(scope="module")
def metastore(dist, tmp_path_factory):
    server = Metastore(dist, tmp_path_factory.mktemp("metastore"))
    yield server
    server.stop()


@pytest.fixture(scope="module")
def spark(ferry_path, metastore, tmp_path_factory):
    settings = {
        "spark.driver.extraJavaOptions": " ".join(BRIEF),
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.hive.metastore.uris": metastore.uri,
        "spark.sql.sources.partitionColumnTypeInference.enabled": False,
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    }
    session = spark_session(ferry_path, tmp_path_factory.mktemp("spark"), **settings)
    yield session
    session.stop()


def rows_of(frame, folder):
    """Through Parquet, so that both sides' values have the same Python types."""
    names = [name for name in SCHEMA.names if name in frame.columns]
    frame.select(*names).write.mode("overwrite").parquet(str(folder / "from-spark"))
    return by_id(pq.read_table(folder / "from-spark").to_pylist())


def spark_upserts(spark, batch, table, needs=None):
    """It is told only what it does not take from the table."""
    lines = (table / ".hoodie/hoodie.properties").read_text().splitlines()
    stored = dict(line.split("=", 1) for line in lines if "=" in line)
    options = {
        "hoodie.table.name": stored["hoodie.table.name"],
        "hoodie.write.table.version": stored["hoodie.table.version"],
        WRITE + "operation": "upsert",
        "hoodie.metadata.enable": "false",
    } | (needs or {})
    spark._jsc.hadoopConfiguration().set(OLD_LISTS, options.get(OLD_LISTS, "true"))
    frame = spark.read.parquet(str(batch))
    frame.write.format("hudi").options(**options).mode("append").save(str(table))


def take_turns(spark, cli, folder, table, needs=None, shape=dict):
    """The table holds FIRST, each row as `shape` gives it."""
    wanted = {row["id"]: shape(row) for row in FIRST}

    def check():
        assert rows_of(spark.read.format("hudi").load(str(table)), folder) == by_id(wanted.values())

    def batch(rows, deleted=()):
        rows = [*map(shape, rows)]
        for row in rows:
            if row["version"] >= wanted.get(row["id"], row)["version"]:
                wanted[row["id"]] = row
        for row in deleted:
            del wanted[row["id"]]
        return write_batch(folder / "batch.parquet", rows, deleted)

    check()
    cli("merge", "--into", table, batch([rider(0, 3), rider(12)], [rider(2, 2)]))
    check()
    spark_upserts(spark, batch([rider(0, 2), rider(1, 2), rider(4, 2), rider(13)]), table, needs)
    assert read(table) == by_id(wanted.values())
    cli("merge", "--into", table, batch([rider(1, 4), rider(9, 2), rider(2, 3)], [rider(13, 2)]))
    check()
    cli("hudi", "compact", table)
    check()


@pytest.mark.parametrize("kind", MERGED)
def test_spark_and_ferry_take_turns_on_a_merged_table(spark, cli, tmp_path, kind):
    first = write_batch(tmp_path / "first.parquet", FIRST)
    cli("merge", "--into", "t", *sets(*MERGED[kind]), first)
    take_turns(spark, cli, tmp_path, tmp_path / "t", SPARKS_OPTIONS.get(kind))


@pytest.mark.parametrize("kind", BOOTSTRAPPED)
def test_spark_and_ferry_take_turns_on_a_bootstrapped_table(spark, cli, tmp_path, kind):
    mode, settings, files = BOOTSTRAPPED[kind]
    source = write_source(tmp_path / "source", FIRST, **files)
    cli("hudi", "bootstrap", "--mode", mode, *sets(*settings), source, "t")
    take_turns(spark, cli, tmp_path, tmp_path / "t", SPARKS_OPTIONS.get(kind))


@pytest.mark.parametrize(("mode", "kind"), [("FULL_RECORD", "mor"), ("METADATA_ONLY", "cow")])
def test_spark_and_ferry_take_turns_on_a_flat_table(spark, cli, tmp_path, mode, kind):
    source = write_source(tmp_path / "source", [*map(flat, FIRST)], **AS_SPARK)
    cli("hudi", "bootstrap", "--mode", mode, *sets(*KEYS, f"type={kind}"), source, "t")
    take_turns(spark, cli, tmp_path, tmp_path / "t", WITH_METADATA, flat)


def test_spark_and_ferry_take_turns_on_a_table_of_ferry_hive(spark, cli, tmp_path):
    write_source(tmp_path / "source", FIRST)
    script = f"""
        CREATE EXTERNAL TABLE old (id BIGINT, version INT, name STRING, seen TIMESTAMP,
            paid DECIMAL(9, 2), tags ARRAY<STRING>, counts MAP<STRING, BIGINT>,
            place STRUCT<x: DOUBLE, since: DATE>)
          PARTITIONED BY (city STRING, day STRING) STORED AS PARQUET LOCATION '{tmp_path}/source';
        MSCK REPAIR TABLE old;
        CREATE TABLE t USING HUDI PARTITIONED BY (city, day)
          TBLPROPERTIES (primaryKey = 'id', preCombineField = 'version') AS
          SELECT id, version, name, seen, paid, tags, counts, place,
            nullif(city, '__HIVE_DEFAULT_PARTITION__') AS city, day FROM old"""
    cli("hive", "--warehouse", tmp_path / "warehouse", "-e", script)
    take_turns(spark, cli, tmp_path, tmp_path / "warehouse" / "t")


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_spark_sees_finished_aggregates_and_ferry_goes_on_from_its_upsert(
    spark, cli, tmp_path, kind
):
    def totals():
        rows = spark.read.format("hudi").load(str(tmp_path / "t")).select("id", "paid").collect()
        return sorted(map(tuple, rows))

    def merge(text, *settings):
        (tmp_path / "in.csv").write_text("id,version,paid\n" + text)
        cli("merge", "--into", "t", *sets(*settings), "in.csv")

    engine = ["hoodie.merge-engine=aggregate", "fields.paid.aggregate-function=sum"]
    merge("1,1,10\n1,2,5\n2,1,7\n", *KEYS, *engine, f"type={kind}")
    merge("1,3,1\n")
    assert totals() == [(1, 16), (2, 7)]
    stored = spark.read.format("hudi").load(str(tmp_path / "t")).where("id = 2")
    changed = stored.selectExpr("id", "version + 1 AS version", "paid + 100 AS paid")
    changed.write.parquet(str(tmp_path / "batch"))
    spark_upserts(spark, tmp_path / "batch", tmp_path / "t")
    merge("2,3,1\n")
    assert totals() == [(1, 16), (2, 108)]


def test_ferry_takes_turns_on_a_table_that_spark_bootstrapped(spark, cli, tmp_path):
    source = write_source(tmp_path / "source", FIRST, **AS_SPARK)
    options = dict(each.split("=", 1) for each in BY_TWO[2:]) | {
        "hoodie.table.name": "t",
        "hoodie.table.ordering.fields": "version",
        "hoodie.bootstrap.base.path": str(source),
        WRITE + "recordkey.field": "id",
        WRITE + "operation": "bootstrap",
        "hoodie.metadata.enable": "false",
    }
    empty = spark.read.parquet(str(source)).limit(0)
    empty.write.format("hudi").options(**options).mode("overwrite").save(str(tmp_path / "t"))
    assert read(tmp_path / "t") == FIRST
    take_turns(spark, cli, tmp_path, tmp_path / "t")


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_sync_registers_what_hudis_own_does_and_spark_reads_it(
    spark, metastore, cli, tmp_path, kind
):
    first = write_batch(tmp_path / "first.parquet", FIRST)
    cli("merge", "--into", "t", *sets(*BY_TWO, f"type={kind}"), first)
    options = {
        "hoodie.table.name": "t",
        SYNC + "enable": "true",
        SYNC + "mode": "hms",
        SYNC + "metastore.uris": metastore.uri,
        SYNC + "database": f"hudi_{kind}",
        SYNC + "support_timestamp": "true",
        "hoodie.metadata.enable": "false",
    }
    batch = spark.read.parquet(str(write_batch(tmp_path / "batch.parquet", [rider(0, 2)])))
    batch.write.format("hudi").options(**options).mode("append").save(str(tmp_path / "t"))
    cli("hudi", "sync", "--metastore", metastore.uri, "--database", f"ferry_{kind}", "t")

    def essence(table):
        parameters = table["parameters"]
        return (
            table["sd"],
            table["partitionKeys"],
            table["tableType"],
            # Hudi leaves a value as its folder spells it.
            {
                each["sd"]["location"]: [*map(unquote, each["values"])]
                for each in table["partitions"]
            },
            {key: value for key, value in parameters.items() if key.startswith("spark.sql.sources")}
            | {"spark.sql.sources.schema.part.0": None},
            json.loads(parameters["spark.sql.sources.schema.part.0"]),
        )

    theirs = metastore.tables(f"hudi_{kind}")
    for name, table in metastore.tables(f"ferry_{kind}").items():
        assert essence(table) == essence(theirs[name])
        wanted = FIRST if name == "t_ro" else [rider(0, 2), *FIRST[1:]]
        assert rows_of(spark.table(f"ferry_{kind}.{name}"), tmp_path) == wanted
