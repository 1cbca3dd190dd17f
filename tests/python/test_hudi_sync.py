"""`ferry hudi sync`, against Hive's own metastore."""

import json
import socket

import pyarrow as pa
import pytest

from hudi_sources import as_arrow, rider
from hudi_writes import OPERATION, PARTITION, fetched_hudi, write_rows  # noqa: F401
from metastore_server import Metastore

FORMATS = "org.apache.hudi.hadoop."
NULL = "__HIVE_DEFAULT_PARTITION__"
SETTINGS = {
    "primaryKey": "id",
    PARTITION: "city,day",
    "hoodie.datasource.write.hive_style_partitioning": "true",
    "hoodie.datasource.write.partitionpath.urlencode": "true",
}


@pytest.fixture(scope="module")
def metastore(dist, tmp_path_factory):
    server = Metastore(dist, tmp_path_factory.mktemp("metastore"))
    yield server
    server.stop()


def riders(*numbers):
    return as_arrow([rider(number) for number in numbers])


def columns_of(described):
    return [f"{each['name']} {each['type']}" for each in described["sd"]["cols"][5:]]


def test_both_views_follow_the_tables_columns_and_partitions(cli, metastore, tmp_path):
    folder = tmp_path / "Riders"
    write_rows(folder, riders(0, 5, 8), SETTINGS | {"type": "mor"})
    sync = ["hudi", "sync", "--metastore", metastore.uri, "--database", "lake", folder]
    assert "Created lake.riders_rt: 3 partitions, 3 added, 0 dropped." in cli(*sync).stdout
    tables = metastore.tables("lake")
    assert {name: table["sd"]["inputFormat"] for name, table in tables.items()} == {
        "riders_ro": FORMATS + "HoodieParquetInputFormat",
        "riders_rt": FORMATS + "realtime.HoodieParquetRealtimeInputFormat",
    }
    for table in tables.values():
        assert (table["tableType"], table["sd"]["location"]) == ("EXTERNAL_TABLE", f"file:{folder}")
        assert [each["type"] for each in table["partitionKeys"]] == ["string", "string"]
        assert columns_of(table) == [
            "id bigint",
            "version int",
            "name string",
            "seen timestamp",
            "paid decimal(9,2)",
            "tags array<string>",
            "counts map<string,bigint>",
            "place struct<x:double,since:date>",
        ]
        assert {each["values"][0]: each["sd"]["location"] for each in table["partitions"]} == {
            "Oslo": f"file:{folder}/city=Oslo/day=2024-01-01",
            "a b/c": f"file:{folder}/city=a b%2Fc/day=2024-01-02",
            NULL: f"file:{folder}/city={NULL}/day=2024-01-01",
        }

    wider = riders(0, 1).append_column("Extra", pa.array([True, None]))
    outcome = write_rows(folder, wider, {OPERATION: "insert_overwrite_table"})
    files = sorted(folder.rglob("*.parquet"))
    assert "Synced lake.riders_ro: 2 partitions, 1 added, 2 dropped." in cli(*sync).stdout
    assert sorted(folder.rglob("*.parquet")) == files
    tables = metastore.tables("lake")
    for table in tables.values():
        assert table["parameters"]["last_commit_time_sync"] == outcome["instant"]
        assert {columns_of(each)[-1] for each in [table, *table["partitions"]]} == {"extra boolean"}
        sparks = json.loads(table["parameters"]["spark.sql.sources.schema.part.0"])
        assert [each["name"] for each in sparks["fields"][-3:]] == ["Extra", "city", "day"]


def test_a_table_of_anothers_is_not_taken_over(cli, metastore, tmp_path):
    for name in ("one", "other"):
        write_rows(tmp_path / name, riders(0).select(["id", "seen"]), {"primaryKey": "id"})
    settings = {"metastore.uris": metastore.uri, "table": "t", "support_timestamp": "false"}
    sync = [
        "hudi",
        "sync",
        *(f"--set=hoodie.datasource.hive_sync.{k}={v}" for k, v in settings.items()),
    ]
    assert cli(*sync, "one").stdout == "Created default.t.\n"
    assert columns_of(metastore.tables("default")["t"]) == ["id bigint", "seen bigint"]
    assert f"is another table, at file:{tmp_path}/one" in cli(*sync, "other", status=1).stderr
    before = metastore.ask("plain", "default", "t")
    assert "default.t in the metastore is not a Hudi table" in cli(*sync, "one", status=1).stderr
    assert metastore.ask("show", "default") == before


def test_an_address_that_is_wrong_or_dead_is_named(cli, tmp_path):
    write_rows(tmp_path / "t", {"id": [1]}, {"primaryKey": "id"})
    assert "--metastore" in cli("hudi", "sync", "t", status=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert (
            "thrift://HOST:PORT"
            in cli("hudi", "sync", "--metastore", address, "t", status=2).stderr
        )
        done = cli("hudi", "sync", "--metastore", "thrift://" + address, "t", status=1)
    assert f"cannot reach the metastore at thrift://{address}: Connection refused" in done.stderr
