"""Runs a Java function over the live rows of a Hudi table, a batch at a time."""

import argparse
import sys

import pyarrow.parquet

import ferry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="the table's folder")
    parser.add_argument("--jar", action="append", default=[])
    parser.add_argument("--class", dest="class_name", required=True)
    parser.add_argument("--args", required=True, help="column names, with commas between")
    parser.add_argument("--as", dest="name", help="the result's column")
    parser.add_argument("-o", "--output", required=True, help="the Parquet file to write")
    options = parser.parse_args()
    try:
        function = ferry.Scalar(options.class_name, options.jar)
        rows = ferry.read_hudi(options.table)
        result = function.stream(rows, *options.args.split(","), name=options.name)
        with pyarrow.parquet.ParquetWriter(options.output, result.schema) as output:
            for batch in result:
                output.write_batch(batch)
    except ferry.Error as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
