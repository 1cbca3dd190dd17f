"""ORC and Avro as inputs of `ferry run` and `ferry merge`. Others' libraries write the files."""

import datetime as dt
import json
from decimal import Decimal

import avro.datafile
import avro.io
import avro.schema
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

from commands import merge_fixture, rows_of, run_fixture, write  # noqa: F401

NOON = dt.datetime(2024, 2, 29, 12, 0, 0, 123456)


def write_orc(path, table, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.orc.write_table(table, path, **options)


def write_avro(path, types, rows):
    fields = [{"name": name, "type": each} for name, each in types.items()]
    schema = avro.schema.parse(json.dumps({"type": "record", "name": "r", "fields": fields}))
    with avro.datafile.DataFileWriter(
        path.open("wb"), avro.io.DatumWriter(), schema, codec="deflate"
    ) as writer:
        for row in rows:
            writer.append(row)


def test_every_type_of_orc_passes_through(run, tmp_path):
    columns = {
        "Name": pa.array(["é", "", None]),
        "flag": pa.array([True, False, None]),
        "tiny": pa.array([-128, 127, None], pa.int8()),
        "small": pa.array([-1, 2, None], pa.int16()),
        "big": pa.array([2**63 - 1, 0, None]),
        "single": pa.array([0.1, -0.0, None], pa.float32()),
        "money": pa.array([Decimal("-1.50"), Decimal("1e30"), None], pa.decimal128(38, 2)),
        "raw": pa.array([b"\xff\0", b"", None]),
        "day": pa.array([dt.date(1, 1, 1), dt.date(9999, 12, 31), None]),
        "fine": pa.array([1_700_000_000_123_456_789, -(10**9), None], pa.timestamp("ns")),
        "far": pa.array([NOON, dt.datetime(9999, 12, 31), None]),
        "list": pa.array([[1, None], [], None]),
        "map": pa.array([[("b", 1), ("a", None)], [], None], pa.map_(pa.string(), pa.int64())),
        "struct": pa.array([{"x": 1, "y": ["z"]}, {"x": None, "y": None}, None]),
    }
    write_orc(tmp_path / "in.orc", pa.table(columns), compression="zstd")
    run("Show#text", "Name", None, "-o", "out.parquet", source="in.orc")
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.column_names == [*columns, "result"]
    for name, column in columns.items():
        assert written[name].combine_chunks().cast(column.type) == column, name
    assert written["result"].to_pylist() == ["<é>", "<>", "null"]


def test_every_type_of_avro_passes_through(run, tmp_path):
    def meaning(base, name, **more):
        return {"type": base, "logicalType": name, **more}

    inner = {"type": "record", "name": "p", "fields": [{"name": "x", "type": "float"}]}
    cells = {
        "name": (["null", "string"], "é", "é"),
        "kind": ({"type": "enum", "name": "k", "symbols": ["A", "B"]}, "B", "B"),
        "big": ("long", 2**62 + 1, 2**62 + 1),
        "money": (meaning("bytes", "decimal", precision=5, scale=2), Decimal("-1.25"), -1.25),
        "day": (meaning("int", "date"), dt.date(1500, 1, 2), "1500-01-02"),
        "clock": (meaning("int", "time-millis"), dt.time(1, 2, 3), "01:02:03"),
        "at": (
            meaning("long", "timestamp-micros"),
            NOON.replace(tzinfo=dt.UTC),
            "2024-02-29 12:00:00.123456+00",
        ),
        "list": ({"type": "array", "items": ["int", "null"]}, [1, None], [1, None]),
        "map": ({"type": "map", "values": inner}, {"k": {"x": 0.5}}, {"k": {"x": 0.5}}),
        "either": (["null", "int", "string"], "s", {"string": "s"}),
        "absent": (["null", "boolean"], None, None),
    }
    types, given, expected = ({name: each[i] for name, each in cells.items()} for i in range(3))
    write_avro(tmp_path / "000000_0", types, [given])
    done = run("Show#text", "name", None, "--format", "jsonl", source="000000_0")
    assert json.loads(done.stdout) == expected | {"result": "<é>"}


def test_a_partitioned_folder_is_merged_in_order(merge, tmp_path):
    count = 30_000
    write_orc(tmp_path / "t/day=1/000000_0", pa.table({"id": range(count), "v": ["a"] * count}))
    write_orc(tmp_path / "t/day=2/000000_0", pa.table({"more": [7], "ID": [5], "v": ["b"]}))
    write(tmp_path, "t/_SUCCESS", "")
    rows = {row["id"]: row for row in rows_of(merge(None, "primaryKey=id", source="t").stdout)}
    assert len(rows) == count
    assert rows["4"] == {"id": "4", "v": "a", "more": "", "day": "1"}
    assert rows["5"] == {"id": "5", "v": "b", "more": "7", "day": "2"}


def test_bad_files_are_refused_with_their_cause(run, tmp_path):
    def refusal(source, *options, status=1):
        message = run("Show#text", "s", None, *options, source=source, status=status).stderr
        assert len(message.strip().splitlines()) <= 2, message
        return message

    write_avro(tmp_path / "a.avro", {"s": "string"}, ({"s": str(n)} for n in range(50)))
    write(tmp_path, "cut.avro", (tmp_path / "a.avro").read_bytes()[:-30])
    assert "cut short" in refusal("cut.avro")
    write(tmp_path, "text.orc", "s\nthis is not what its name says\n")
    assert "cannot read text.orc" in refusal("text.orc")
    write_orc(tmp_path / "t/a.orc", pa.table({"s": ["x"]}))
    write_orc(tmp_path / "t/b.orc", pa.table({"s": [1]}))
    assert "b.orc: column s has BIGINT where an earlier file has VARCHAR" in refusal("t")
    assert "only read" in refusal("a.avro", "-o", "out.orc", status=2)


def test_text_that_begins_like_orc_is_text(run):
    assert rows_of(run("Show#text", "ORCID", "ORCID\n1\n", source="people").stdout) == [
        {"ORCID": "1", "result": "<1>"}
    ]
