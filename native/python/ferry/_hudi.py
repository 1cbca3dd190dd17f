"""Hudi tables as streams of Arrow batches."""

import json
import os
from collections.abc import Iterator, Sequence

import pyarrow as pa

from ._function import Instance
from ._rows import TableFunction

# As in Read.java.
_SPLITS = 64


def read_hudi(
    table: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    as_of: str | None = None,
    since: str | None = None,
    read_optimized: bool = False,
    meta_columns: bool = False,
) -> pa.RecordBatchReader:
    """The rows of the table in a folder, as of this call. They are read as they are asked for."""
    spec = {
        "table": os.path.abspath(table) if "://" not in os.fspath(table) else os.fspath(table),
        "columns": [columns] if isinstance(columns, str) else list(columns or ()),
        "as_of": as_of,
        "since": since,
        "read_optimized": read_optimized,
        "meta_columns": meta_columns,
    }
    reader = TableFunction(
        "dev.ferry.hudi.function.Read", name="read_hudi", properties={"hudi_version": "1"}
    )
    splits = pa.record_batch([pa.array(range(_SPLITS), pa.int32())], ["split"])
    all_columns = pa.nulls(1, pa.list_(pa.int32()))
    instance = Instance.over(reader, splits.schema, [pa.array([json.dumps(spec)]), all_columns, 0])
    schema = pa.schema(instance.take().type)

    def batches() -> Iterator[pa.RecordBatch]:
        with instance:
            instance.feed(splits)
            for _, rows in instance.drain():
                yield pa.record_batch(rows.flatten(), schema=schema)

    return pa.RecordBatchReader.from_batches(schema, batches())
