"""`ferry run`: formats, folders, and cells as people write them."""

import datetime
import gzip
import json
import zipfile
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

from commands import column_of, rows_of, run_fixture, write  # noqa: F401

TIP = "dev.ferry.examples.TipPercent"
CLEAN = "zone,tip,fare\nSoHo,2.5,10\nNoHo,0.75,7.5\n"
FIRST_OF_FEBRUARY = ["2024/2/1", "1.2.2024", "20240201", "Feb 1, 2024", "01-FEB-2024"]


def test_values_that_pass_through_keep_their_text(run):
    lines = [
        "id,code,price,day,note",
        '123456789012345678901234,007,1.10,3/4/19,""',
        "1e3,+49,.50,2019-03-04T10:00Z,",
        "2,TRUE, 5 ,NULL,'quoted'",
        '3,é😀,1,\\N,"a,""b""\nc"',
    ]
    done = run("Show#text", "note", "\n".join(lines))
    results = ["result", "<>", "null", "<'quoted'>", '"<a,""b""\nc>"']
    assert done.stdout == "".join(f"{a},{b}\n" for a, b in zip(lines, results, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "\ufeff" + CLEAN.replace(",", " | ").upper().rstrip(),
        "Trips;;\r\n;;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("\n", ";\n"),
        'zone,tip,fare\nSoHo,"2,5",10\nNoHo,"0,75","7,5"\n',
        CLEAN.replace("\n", "\r\n", 2),
        "Trips, March\nFare\n\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
        CLEAN.replace("\nN", "\n  \nN"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(run, content):
    assert column_of(run(TIP, "tip,fare", content)) == ["25.0", "10.0"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "in.csv is empty"),
        ("\n\n", "no header"),
        (CLEAN + "x,1\n", "line 4: the row has fewer cells"),
        (CLEAN + "x,1,2,3\n", "line 4: the row has more cells"),
        (CLEAN + "x,1,2,3\r\n", "in.csv"),
        ("tip,fare\n1,2,3\n4,5,6\n", "line 2: the row has more cells"),
        (CLEAN + '"x,1,2\ny,1,2\n', "line 4: a quoted cell does not end"),
        (CLEAN.encode() + b"caf\xe9,1,2\n", "line 4: the text is not UTF-8"),
        (CLEAN + "x,N/A,2\n", "row 3, column tip: cannot read 'N/A' as DOUBLE"),
        (CLEAN + 'x,"2,5",2\n', "row 3, column tip: cannot read '2,5'"),
        ("tip;fare\n1.234;2\n", "--decimal"),
        ('tip,fare\n"1,234",2\n', "--decimal"),
        ("tip,fare,tip\n1,2,3\n", "2 columns called 'tip'"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(run, tmp_path, content, message):
    assert message in run(TIP, "tip,fare", content, "-o", "out.csv", status=1).stderr
    assert not (tmp_path / "out.csv").exists()


def test_options_settle_what_is_ambiguous(run):
    content = b"by;me\na;b\n1.234;caf\xe9\nNA;x\n"
    options = ["--decimal", "comma", "--null", "NA", "--skip", "1", "--encoding", "latin-1"]
    assert run("Show#real", "a", content, *options).stdout == "a,b,result\n1.234,café,1234.0\n,x,\n"
    done = run("Show#date", "a", "a\n1/2/2024\n", "--date-order", "mdy")
    assert column_of(done) == ["2024-01-02"]


def test_a_long_last_row_is_refused_and_never_dropped(run):
    content = "a,b\n" + "1,x\n" * 400_000 + "2," + "x" * 3_000_000 + "\n"
    assert "--max-row-mib" in run("Inverse", "a", content, "--max-row-mib", "1", status=1).stderr
    assert run("Inverse", "a", content).stdout.endswith("x,500\n")


@pytest.mark.parametrize(
    ("method", "cells"),
    [
        ("whole", {" 7 ": "7", "007": "7", "-3.0": "-3", "1e3": "1000", "1 234": "1234", "": ""}),
        ("wide", {"9007199254740993": "9007199254740993", "1,234,567": "1234567"}),
        ("real", {"1,234.5": "1234.5", "\u22121.5": "-1.5", ".5": "0.5", "NaN": "NaN"}),
        ("real", {"1.234": "1234.0", "2,5": "2.5"}),
        ("exact", {"0.1": "0.1", "123456789012345678901234.5": "123456789012345678901234.5"}),
        ("truth", {"TRUE": "true", "no": "false", "1": "true"}),
        ("bytes", {"é": "c3a9", "\\x00a\\": "00615c"}),
        ("date", dict.fromkeys(FIRST_OF_FEBRUARY, "2024-02-01")),
        ("date", {"01/02/2024": "2024-02-01", "13/02/2024": "2024-02-13"}),
        ("date", {"01/02/2024": "2024-01-02", "02/13/2024 00:00": "2024-02-13"}),
        (
            "time",
            {"2024-02-01 12:05 AM": "2024-02-01T00:05", "2024-02-01T9:30Z": "2024-02-01T09:30"},
        ),
        ("instant", {"2024-02-01 10:00:00.5+0530": "2024-02-01T04:30:00.500Z"}),
        ("list", {"[1, NULL]": "[1, null]"}),
    ],
)
def test_a_cell_is_parsed_to_the_parameters_type(run, method, cells):
    content = "id,a\n" + "".join(f'1,"{cell}"\n' for cell in cells)
    assert column_of(run(f"Show#{method}", "a", content)) == list(cells.values())


@pytest.mark.parametrize(
    ("method", "cell", "why"),
    [
        ("whole", "1.5", "not a whole number"),
        ("whole", "3000000000", "out of range"),
        ("whole", "0x10", "as INTEGER"),
        ("single", "1e39", "out of range"),
        ("date", "2024-02-01 10:00", "time of day"),
        ("date", "01/02/2024", "--date-order"),
        ("date", "01-02-03", "as DATE"),
        ("time", "2024-02-01 10:00+02:00", "time zone"),
        ("list", "[1.5]", "not whole"),
        ("list", "[x]", "as INTEGER[]"),
    ],
)
def test_a_cell_whose_value_would_change_is_refused(run, method, cell, why):
    done = run(f"Show#{method}", "a", f"id,a\n1,\n2,{cell}\n", status=1)
    assert f"row 2, column a: cannot read '{cell}'" in done.stderr
    assert why in done.stderr


@pytest.mark.parametrize(
    ("last", "first_result"), [("2", "long 1"), ("2.5", "double 1.0"), ("007", "String 1")]
)
def test_a_type_is_inferred_from_the_whole_column(run, last, first_result):
    done = run("Overloaded", "a", "a\n" + "1\n" * 30_000 + last + "\n")
    assert column_of(done)[0] == first_result


def test_a_stray_cell_is_pointed_out(run):
    done = run("ferry_sum", "a", "a\n1\n2\nn/a\n", status=1)
    assert "column a holds mostly numbers, but row 3 holds 'n/a'" in done.stderr


def test_a_csv_gains_types_in_parquet_without_losing_digits(run, tmp_path):
    content = "id,code,n,price,day,ok\n123456789012345678901234,007,1,1.10,2024-02-01,true\n"
    run("Show#text", "code", content, "-o", "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [
        {
            "id": 123456789012345678901234,
            "code": "007",
            "n": 1,
            "price": Decimal("1.10"),
            "day": datetime.date(2024, 2, 1),
            "ok": True,
            "result": "<007>",
        }
    ]


def test_json_values_pass_through_and_late_keys_count(run):
    first = {"id": 10**23 + 1, "at": "2024-02-01T10:00:00Z", "n": "5", "deep": {"a": [10**23 + 1]}}
    rows = [first] + [{"n": 1}] * 30_000 + [{"n": None, "late": True}]
    content = "".join(json.dumps(row) + "\n" for row in rows)
    done = run("Inverse", "n", content, "--format", "jsonl", source="in.jsonl")
    written = [json.loads(line) for line in done.stdout.splitlines()]
    assert written[0] == first | {"late": None, "result": 200}
    assert (written[-1]["late"], len(written)) == (True, len(rows))


def test_nested_json_is_an_argument(run):
    done = run("Show#list", "a", '{"a": [1, 2]}\n', source="in.jsonl")
    assert rows_of(done.stdout) == [{"a": "[1,2]", "result": "[1, 2]"}]


def test_json_keys_that_differ_in_case_are_refused(run):
    done = run("Inverse", "n", '{"n": 1, "k": 1, "K": 2}\n', source="in.jsonl", status=1)
    assert "more than one letter case" in done.stderr


@pytest.mark.parametrize("name", ["nullable.impala", "byte_array_decimal"])
def test_parquet_columns_pass_through(run, shared_data, tmp_path, name):
    duckdb = pytest.importorskip("duckdb")
    source = shared_data / "parquet" / f"{name}.parquet"
    run("Inverse", "5", None, "-o", "out.parquet", source=source)
    before = duckdb.read_parquet(str(source)).fetchall()
    after = duckdb.read_parquet(str(tmp_path / "out.parquet")).fetchall()
    assert after == [(*row, 200) for row in before]


def test_a_decimal_too_wide_for_duckdb_is_refused(run, tmp_path):
    wide = pa.array([Decimal(10**45 + 1)], pa.decimal256(50, 0))
    pq.write_table(pa.table({"a": wide}), tmp_path / "in.parquet")
    assert "more than 38 digits" in run("Inverse", "5", source="in.parquet", status=1).stderr


def test_types_never_round_a_typed_column(run, tmp_path):
    pq.write_table(pa.table({"a": [1.0, 2.5]}), tmp_path / "in.parquet")
    done = run("Show#whole", "a", None, "--types", "INT", source="in.parquet", status=1)
    assert "row 2, column a" in done.stderr


def test_pipes_compression_and_odd_names(run, tmp_path):
    assert column_of(run(TIP, "tip,fare", source="-", input=CLEAN)) == ["25.0", "10.0"]
    write(tmp_path, "it's a.CSV.gz", gzip.compress(b"tip,fare\n9,9\n"))
    run(TIP, "tip,fare", gzip.compress(CLEAN.encode()), "-o", "o'.tsv.gz", source="it's [a].CSV.gz")
    assert gzip.decompress((tmp_path / "o'.tsv.gz").read_bytes()).endswith(b"0.75\t7.5\t10.0\n")


def test_a_file_may_replace_its_input_and_stays_private(run, tmp_path):
    (tmp_path / write(tmp_path, "in.csv", "n\n1\n")).chmod(0o600)
    run("Inverse", "n", None, "-o", "in.csv")
    assert (tmp_path / "in.csv").read_text() == "n,result\n1,1000\n"
    assert (tmp_path / "in.csv").stat().st_mode & 0o777 == 0o600


def test_a_hive_folder_gives_its_partitions_as_columns(run, tmp_path):
    parts = ["ds=2026-08-01/h=09", "ds=NULL/h=a%2Fb", "ds=__HIVE_DEFAULT_PARTITION__/h=10"]
    for n, part in enumerate(parts):
        folder = tmp_path / "above=1" / "t" / part
        folder.mkdir(parents=True)
        pq.write_table(pa.table({"n": [n]}), folder / "000000_0")
        write(folder, "_SUCCESS", "done")
    done = run("Show#text", "ds", source="above=1/t")
    assert (
        done.stdout
        == "n,ds,h,result\n0,2026-08-01,09,<2026-08-01>\n1,NULL,a/b,<NULL>\n2,,10,null\n"
    )


@pytest.mark.parametrize("format_name", ["parquet", "csv", "jsonl"])
def test_a_written_folder_reads_back(run, tmp_path, format_name):
    content = "n,ds,h\n1,a/b,07\n2,,07\n4,a/b,07\n"
    options = ["--partition-by", "ds,h", "--format", format_name, "-o", "out"]
    run("Inverse", "n", content, *options)
    assert (tmp_path / "out" / "ds=__HIVE_DEFAULT_PARTITION__" / "h=07").is_dir()
    back = run("Show#text", "h", None, "--as", "again", source="out").stdout.splitlines()
    assert sorted(back[1:]) == ["1,1000,a/b,07,<07>", "2,500,,07,<07>", "4,250,a/b,07,<07>"]
    assert "not an empty folder" in run("Inverse", "n", content, *options, status=1).stderr
    if format_name == "parquet":
        table = pyarrow.dataset.dataset(tmp_path / "out", partitioning="hive").to_table()
        assert table.sort_by("n")["ds"].to_pylist() == ["a/b", None, "a/b"]


def test_a_folder_whose_files_disagree_is_refused(run, tmp_path):
    write(tmp_path, "t/p=1/a.csv", "n,m\n1,2\n")
    write(tmp_path, "t/p=2/a.csv", "m,n\n1,2\n")
    assert "different headers" in run("Inverse", "n", source="t", status=1).stderr
    write(tmp_path, "t/q=3/a.csv", "n,m\n1,2\n")
    assert "not partitioned by the same" in run("Inverse", "n", source="t", status=1).stderr


def test_a_hudi_table_within_a_folder_is_refused(run, shared_data, tmp_path):
    with zipfile.ZipFile(shared_data / "hudi" / "v6_complexkeygen_hivestyle.zip") as archive:
        archive.extractall(tmp_path / "lake")
    done = run("Inverse", "id", source="lake", status=1)
    assert "v6_complexkeygen_hivestyle is a Hudi table" in done.stderr
