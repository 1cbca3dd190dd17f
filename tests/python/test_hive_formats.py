"""The files of `ferry hive`'s tables, as other programs write and read them."""

import datetime as dt
import gzip
import random
from decimal import Decimal

import avro.datafile
import avro.io
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from commands import write
from hive_warehouses import files_in, hive_fixture, numbers  # noqa: F401

PLAIN_CELLS = {
    "INT": ["0", "-7", "2147483647", "-2147483648", "2147483648", "007"],
    "BIGINT": ["999999999999999999", "-9223372036854775808", "9223372036854775808", "12"],
    "DOUBLE": ["0.1", "-0.0", "123456789.012345", "9007199254740993", "4.35", "1e3", "NaN"],
    "DATE": ["2024-02-29", "2023-02-29", "0001-01-01", "1582-10-10", "2046-03-08"],
    "TIMESTAMP": ["2024-02-29 23:59:59", "0001-01-01 00:00:00.5", "1969-12-31 10:00:00.123456789"],
    "STRING": ["", "é", "\\N", "a b"],
    "DECIMAL(4,1)": ["1.25", "1000"],
    "ARRAY<INT>": ["1\x022", ""],
}


def external(name, columns, rest=""):
    return f"CREATE EXTERNAL TABLE {name} ({columns}) {rest} LOCATION '{name}'"


def untidy_lines(count):
    chance = random.Random(19)

    def cell(choices):
        text = chance.choice(choices)
        while chance.random() < 0.5:
            at = chance.randrange(len(text) + 1)
            added = chance.choice([*"0123456789" * 2, *" -+.:eTé\x01", "", "", ""])
            text = text[:at] + added + text[at + chance.randrange(2) :]
        return text

    for _ in range(count):
        cells = [cell(choices) for choices in PLAIN_CELLS.values()]
        yield "\x01".join(cells[: chance.randrange(40)]) + chance.choice(["\n", "\r\n", "\r"])


def test_ferrys_reading_of_text_is_that_of_hives_classes(hive, tmp_path):
    """Compression leaves the lines to Hadoop, and an encoding the cells to Hive."""
    text = ("\ufeff" + "".join(untidy_lines(4000)) + "5").encode()
    write(tmp_path, "own/rows", text)
    write(tmp_path, "hives/rows.gz", gzip.compress(text))
    columns = ", ".join(f"c{i} {each}" for i, each in enumerate(PLAIN_CELLS))
    selects = [f"SELECT {each} FROM {{}}" for each in ["*", "c4, c1"]]
    rows = hive.check(
        {
            external("own", columns): [],
            external("hives", columns): [],
            "ALTER TABLE hives SET SERDEPROPERTIES ('serialization.encoding'='UTF-8')": [],
            **{select.format(name): None for select in selects for name in ["own", "hives"]},
        }
    )
    for select in selects:
        assert len(rows[select.format("own")]) > 3900
        assert rows[select.format("own")] == rows[select.format("hives")]


def test_a_large_file_is_split_and_no_row_is_lost(hive, tmp_path):
    step = 8 << 20
    # With the header, the pieces end between CR and LF, after a line, and inside a long one.
    lengths = [step - 3, step - 3, 5, 2 * step, 1]
    write(
        tmp_path,
        "big/rows",
        "head\n" + "".join(f"{n}|{'x' * each}\r\n" for n, each in enumerate(lengths)),
    )
    count = 3_000_000
    noise = random.Random(1).randbytes(8 * count)
    values = pa.Array.from_buffers(pa.int64(), count, [None, pa.py_buffer(noise)])
    (tmp_path / "striped").mkdir()
    table = pa.table({"v": values, "n": range(count)})
    pyarrow.orc.write_table(table, tmp_path / "striped/rows", stripe_size=1 << 20)
    header = " TBLPROPERTIES ('skip.header.line.count'='1')"
    hive.check(
        {
            external("big", "n INT, s STRING", "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'")
            + header: [],
            "SELECT n, octet_length(s) FROM big": [
                f"{n}\t{each}" for n, each in enumerate(lengths)
            ],
            external("striped", "v BIGINT, n BIGINT", "STORED AS ORC"): [],
            "SELECT count(*), sum(n) FROM striped": [f"{count}\t{sum(range(count))}"],
        }
    )


def test_odd_text_is_read_as_in_hive_with_a_warning(hive, tmp_path):
    write(tmp_path, "latin/a [1]:*", b"caf\xe9\n")
    write(tmp_path, "latin/_SUCCESS", "no row\n")
    write(tmp_path, "latin/deeper/empty", "")
    write(tmp_path, "latin/deeper/rows", "b\n")
    write(tmp_path, "days/rows", "\n\\N\nJan 5, 2026\nsoon\n")
    write(tmp_path, "broken/rows", "this is not ORC, whatever the table says\n")
    hive.check(
        [
            (external("latin", "s STRING"), []),
            ("SELECT * FROM latin", ["caf\ufffd", "b"]),
            ("ALTER TABLE latin SET SERDEPROPERTIES ('serialization.encoding'='ISO-8859-1')", []),
            ("SELECT * FROM latin", ["café", "b"]),
            (external("days", "d DATE"), []),
            ("SELECT * FROM days", ["NULL"] * 4),
            (r"CREATE TABLE split AS SELECT 'a\nb' s", []),
            (external("broken", "s STRING", "STORED AS ORC"), []),
            ("SELECT * FROM broken", f"cannot read {tmp_path}/broken/rows"),
        ]
    )
    assert hive.messages.count("has bytes that are not UTF-8") == 1
    assert hive.messages.count("such cells are NULL") == 1
    assert "days/rows has 'Jan 5, 2026' in the date column d" in hive.messages
    assert hive.messages.count("has a line break") == 1


def test_parquet_of_other_writers_takes_the_tables_types(hive, tmp_path):
    def save(name, zone=None, int96=False, **columns):
        path = tmp_path / "t" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        table = pa.table(columns, metadata={"writer.time.zone": zone} if zone else None)
        pq.write_table(table, path, use_deprecated_int96_timestamps=int96)

    nanos = pa.array([-1], pa.timestamp("ns"))
    nested = pa.array(
        [[("k", {'b "c': 1, "At": dt.datetime(9999, 1, 1)}), ("j", None)]],
        pa.map_(pa.string(), pa.struct({'b "c': pa.int8(), "At": pa.timestamp("us")})),
    )
    save("p=1/a[1]", N=pa.array([1], pa.int8()), at=nanos, s=["abcd"], file_index=[9])
    save("p=1/b", int96=True, at=nanos, s=[b"a  "], d=[Decimal("1.25")], n=[2**40])
    save("p=2/c", "Asia/Tokyo", True, at=pa.array([0], pa.timestamp("s")))
    save("p=3/d", m=nested)
    save("p=4/e[1]", N=pa.array([2], pa.int8()), at=nanos, s=["e"], file_index=[9])
    columns = (
        "n INT, at TIMESTAMP, s CHAR(3), d DECIMAL(3,1), m MAP<STRING,STRUCT<at:TIMESTAMP,z:INT>>"
    )
    last = "1969-12-31 23:59:59.999999999"
    hive.check(
        {
            external("t", columns, "PARTITIONED BY (p INT) STORED AS PARQUET"): [],
            "MSCK REPAIR TABLE t": None,
            "SELECT * FROM t ORDER BY p, n": [
                f"NULL\t{last}\ta  \t1.3\tNULL\t1",
                f"1\t{last}\tabc\tNULL\tNULL\t1",
                "NULL\t1970-01-01 09:00:00\tNULL\tNULL\tNULL\t2",
                'NULL\tNULL\tNULL\tNULL\t{"k":{"at":"9999-01-01 00:00:00","z":null},"j":null}\t3',
                f"2\t{last}\te  \tNULL\tNULL\t4",
            ],
            "SELECT INPUT__FILE__NAME, * FROM t WHERE p = 4": [
                f"file:{tmp_path}/t/p=4/e[1]\t2\t{last}\te  \tNULL\tNULL\t4"
            ],
            "CREATE EXTERNAL TABLE wrong (m INT) STORED AS PARQUET LOCATION 't/p=3'": [],
            "SELECT * FROM wrong": "p=3/d",
        }
    )


@pytest.mark.parametrize("line", ["2.3", "3.1", "4.0"])
def test_other_readers_take_what_each_line_writes(hive, line):
    simple = "1Y a, 'é' b, DATE '2024-02-29' c, array(1.5D, NULL) d"
    select = f"SELECT {simple}, -1.25BD e, TIMESTAMP '2024-02-29 01:02:03.5' f, map('k', 1) g"
    printed = ['1\té\t2024-02-29\t[1.5,null]\t-1.25\t2024-02-29 01:02:03.5\t{"k":1}']
    steps = {f"CREATE TABLE simple STORED AS PARQUET AS SELECT {simple}": []}
    for name in ["textfile", "orc", "parquet", "avro"]:
        steps[f"CREATE TABLE in_{name} STORED AS {name} AS {select}"] = []
        steps[f"SELECT * FROM in_{name}"] = printed
    steps["CREATE TABLE pails (i INT) CLUSTERED BY (i) SORTED BY (i DESC) INTO 2 BUCKETS"] = []
    steps["ALTER TABLE pails SET TBLPROPERTIES ('bucketing_version'='1')"] = []
    steps[f"INSERT INTO pails SELECT 2 * i FROM {numbers(3)}"] = []
    days = ["0001-01-01", "0100-03-01", "0300-02-28", "1500-03-01", "1582-10-04", "1582-10-15"]
    listed = ", ".join(f"DATE '{day}'" for day in days)
    # A decimal leaves the writing to Hive, whose lines differ in their calendars.
    for name, other in [("by_duckdb", "1"), ("by_hive", "1.5BD")]:
        steps[f"CREATE TABLE {name} STORED AS PARQUET AS SELECT array({listed}) a, {other} b"] = []
        steps[f"SELECT explode(a) FROM {name}"] = days
    steps["CREATE VIEW v AS SELECT 1 a"] = steps["ALTER VIEW v AS SELECT 2 b"] = []
    steps["SELECT b FROM v"] = ["2"]
    hive.check(steps, "--hive-version", line)

    def file_of(table):
        return hive.warehouse / table / "000000_0"

    plain = {"a": 1, "b": "é", "c": dt.date(2024, 2, 29), "d": [1.5, None]}
    time = dt.datetime(2024, 2, 29, 1, 2, 3, 500_000)
    row = plain | {"e": Decimal("-1.25"), "f": time, "g": [("k", 1)]}
    assert pq.read_table(file_of("simple")).to_pylist() == [plain]
    assert pq.read_table(file_of("in_parquet")).to_pylist() == [row]
    assert pyarrow.orc.read_table(file_of("in_orc")).to_pylist() == [row]
    with avro.datafile.DataFileReader(file_of("in_avro").open("rb"), avro.io.DatumReader()) as rows:
        assert list(rows) == [row | {"f": time.replace(tzinfo=dt.UTC), "g": {"k": 1}}]
    assert files_in(hive.warehouse / "pails") == {"000000_0": b"4\n2\n0\n", "000001_0": b""}
