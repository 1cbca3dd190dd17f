"""What the tests of Hudi tables share: a writer in this process, and Apache's reader."""

import json
import subprocess
import zipfile

import pyarrow as pa
import pytest
from hudi import HudiReadOptions, HudiTableBuilder

import ferry

OPERATION = "hoodie.datasource.write.operation"
PARTITION = "hoodie.datasource.write.partitionpath.field"
VERSION = "hoodie.write.table.version"
KEYED = {"primaryKey": "id", "preCombineField": "ts"}


@pytest.fixture(scope="session", autouse=True)
def fetched_hudi(ferry_path):
    subprocess.run([ferry_path, "fetch", "hudi", "hadoop"], check=True, capture_output=True)


@pytest.fixture(name="spark_table")
def spark_table_fixture(shared_data, tmp_path):
    """A table of version 6 that Spark wrote in two commits."""
    with zipfile.ZipFile(shared_data / "hudi" / "v6_complexkeygen_hivestyle.zip") as archive:
        archive.extractall(tmp_path / "lake")
    return tmp_path / "lake" / "v6_complexkeygen_hivestyle"


def call(name, spec, *columns):
    function = ferry.TableFunction(
        "dev.ferry.hudi.function." + name, properties={"hudi_version": "1"}
    )
    return function(json.dumps(spec, default=str), *columns).to_pylist()


def write_rows(table, rows, settings=None, **spec):
    """One commit, by the function that the commands call. It spares a JVM's start."""
    rows = rows if isinstance(rows, pa.Table) else pa.table(rows)
    spec |= {"table": table, "columns": rows.column_names, "settings": settings or {}}
    (outcome,) = call("Write", spec, *rows.columns)
    return outcome


def upkeep(service, table, settings=None):
    lines = call(f"Upkeep#{service}", {"table": table, "settings": settings or {}}, 1)
    return [line["value"] for line in lines]


def timeline(table):
    return call("Timeline", {"table": table}, 1)


def in_order(rows):
    return sorted(rows, key=lambda row: repr(list(row.values())))


def ours(table, *columns, **options):
    return in_order(ferry.read_hudi(table, columns, **options).read_all().to_pylist())


def apaches(table, **options):
    """As `ours`, by Apache's package `hudi`."""
    reader = HudiTableBuilder.from_base_uri(str(table)).build()
    batches = reader.read(HudiReadOptions(hudi_options=options))
    return in_order(
        {name: value for name, value in row.items() if not name.startswith(("_hoodie_", "_ferry_"))}
        for batch in batches
        for row in batch.to_pylist()
    )


def data_files(table):
    """Base files and logs."""
    return sorted(
        path
        for path in table.rglob("*")
        if ".hoodie" not in path.parts and (path.suffix == ".parquet" or ".log." in path.name)
    )


def as_sets(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]
