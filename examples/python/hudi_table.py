"""Runs a Java function over the live rows of a Hudi table. Needs Apache's package `hudi`.

The table's Parquet files also hold rows that later commits replaced, so only Hudi may read them.
"""

import argparse
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
from hudi import HudiTableBuilder

import ferry


def read_live_rows(location: str) -> pa.Table:
    uri = location if "://" in location else str(Path(location).resolve())
    batches = HudiTableBuilder.from_base_uri(uri).build().read()
    if not batches:
        sys.exit(f"the Hudi table {location} has no rows")
    table = pa.concat_tables(
        (pa.Table.from_batches([batch]) for batch in batches), promote_options="permissive"
    )
    return table.select([name for name in table.column_names if not name.startswith("_hoodie_")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="the table's folder or URI")
    parser.add_argument("--jar", action="append", default=[])
    parser.add_argument("--class", dest="class_name", required=True)
    parser.add_argument("--args", required=True, help="column names, with commas between")
    parser.add_argument("--as", dest="name", help="the result's column")
    parser.add_argument("-o", "--output", required=True, help="the Parquet file to write")
    options = parser.parse_args()
    try:
        function = ferry.Scalar(options.class_name, options.jar)
        rows = read_live_rows(options.table)
        result = function.apply(rows, *options.args.split(","), name=options.name)
    except ferry.Error as error:
        sys.exit(str(error))
    pyarrow.parquet.write_table(result, options.output)


if __name__ == "__main__":
    main()
