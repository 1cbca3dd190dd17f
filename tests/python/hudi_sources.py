"""Sources as Hive and Spark leave them, and the commands that make Hudi tables of them."""

import datetime
import hashlib
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

import ferry

PATTERN = "hoodie.bootstrap.mode.selector.regex"
CITIES = {"Oslo": "Oslo", "a b/c": "a b%2Fc", None: "__HIVE_DEFAULT_PARTITION__"}
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "version": pa.int32(),
        "name": pa.string(),
        "seen": pa.timestamp("us", "UTC"),
        "paid": pa.decimal128(9, 2),
        "tags": pa.list_(pa.string()),
        "counts": pa.map_(pa.string(), pa.int64()),
        "place": pa.struct({"x": pa.float64(), "since": pa.date32()}),
        "city": pa.string(),
        "day": pa.string(),
    }
)


def rider(number, version=1):
    """Every third has only NULLs for values."""
    values = {
        "name": f"rider {number} é, version {version}",
        "seen": datetime.datetime(1969 + number, 12, 31, 23, 59, 59, 123456, datetime.UTC),
        "paid": Decimal(number * 100 + version) / -100,
        "tags": ["a", None if number == 10 else "b"][:number],
        "counts": [("k", version)],
        "place": {"x": number / 4, "since": datetime.date(2020, 1, version)},
    }
    return {
        "id": number,
        "version": version,
        **(values if (number + version) % 3 else dict.fromkeys(values)),
        "city": list(CITIES)[number // 4 % 3],
        "day": f"2024-01-0{1 + number % 2}",
    }


def flat(row):
    """Without its nested columns. ferry writes such tables by another path."""
    return {name: value for name, value in row.items() if name not in ("tags", "counts", "place")}


def as_arrow(rows):
    return pa.Table.from_pylist(rows, SCHEMA).select(list(rows[0]))


def write_source(folder, rows, name="000000_0", int96=True):
    """Partitioned by city and day, which only the folders' names have."""
    for city, day in {(row["city"], row["day"]) for row in rows}:
        own = [row for row in rows if (row["city"], row["day"]) == (city, day)]
        path = folder / f"city={CITIES[city]}" / f"day={day}" / name
        path.parent.mkdir(parents=True)
        pq.write_table(
            as_arrow(own).drop(["city", "day"]),
            path,
            use_deprecated_int96_timestamps=int96,
            store_schema=False,
        )
    return folder


def write_batch(path, rows, deleted=()):
    """`deleted` are rows too."""
    table = as_arrow([*rows, *deleted])
    flags = pa.array([False] * len(rows) + [True] * len(deleted))
    pq.write_table(table.append_column("_hoodie_is_deleted", flags) if deleted else table, path)
    return path


def sets(*settings):
    return [f"--set={each}" for each in settings]


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def read(table, *columns, **options):
    return by_id(ferry.read_hudi(table, columns, **options).read_all().to_pylist())


def fingerprint(folder):
    """Changes with any name, byte or time of change beneath the folder."""
    return {
        path: (
            path.stat().st_mtime_ns,
            path.is_file() and hashlib.sha256(path.read_bytes()).digest(),
        )
        for path in [folder, *folder.rglob("*")]
    }
