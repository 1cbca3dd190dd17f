"""Reading Hudi tables, in Python and in the commands."""

import json
import shutil

import pyarrow as pa
import pytest

import ferry
from commands import rows_of, run_fixture  # noqa: F401
from hudi_writes import (  # noqa: F401
    KEYED,
    PARTITION,
    VERSION,
    apaches,
    data_files,
    fetched_hudi,
    ours,
    spark_table_fixture,
    upkeep,
    write_rows,
)

FIRST, SECOND = "20240418173213674", "20240418173235694"


def ids(table, **options):
    return [row["id"] for row in ours(table, "id", **options)]


def test_sparks_table_has_the_rows_that_apaches_reader_finds(spark_table):
    assert ids(spark_table) == [1, 2, 3, 4]
    assert ours(spark_table) == apaches(spark_table)
    as_of = {"hoodie.read.as.of.timestamp": FIRST}
    assert ours(spark_table, as_of=FIRST) == apaches(spark_table, **as_of) != ours(spark_table)


def test_instants_may_be_written_as_times(spark_table):
    assert ids(spark_table, since=FIRST) == ids(spark_table, since="2024-04-18 17:32:20") == [1, 4]
    assert ids(spark_table, since="earliest", as_of="2024-04-18T17:32:35.693") == [1, 2, 3]
    assert ids(spark_table, since=SECOND) == ids(spark_table, since="2024-04-19") == []
    for options, message in [
        ({"as_of": "2024-01-01"}, f"The earliest that it keeps is {FIRST}"),
        ({"as_of": "2024-02-30"}, "takes an instant"),
        ({"since": "yesterday"}, "takes an instant"),
    ]:
        with pytest.raises(ferry.Error, match=message):
            ferry.read_hudi(spark_table, **options)


def test_columns_come_as_asked_for(spark_table, tmp_path):
    assert ferry.read_hudi(spark_table, ["NAME", "id"]).schema.names == ["name", "id"]
    assert ferry.read_hudi(spark_table, meta_columns=True).schema.names[0] == "_hoodie_commit_time"
    with pytest.raises(ferry.NotFoundError, match="did you mean name"):
        ferry.read_hudi(spark_table, ["nme"])
    with pytest.raises(ferry.NotFoundError, match="is not a Hudi table"):
        ferry.read_hudi(tmp_path)


def test_ferry_writes_into_sparks_table(spark_table):
    rows = ferry.read_hudi(spark_table).read_all().to_pylist()
    changed = [rows[0] | {"intField": -1}, rows[1] | {"id": 5}]
    schema = ferry.read_hudi(spark_table).schema
    outcome = write_rows(spark_table, pa.Table.from_pylist(changed, schema))
    assert (outcome["inserted"], outcome["updated"]) == (1, 1)
    assert apaches(spark_table) == sorted(changed + rows[1:], key=lambda row: row["id"])
    assert "hoodie.table.version=6" in (spark_table / ".hoodie" / "hoodie.properties").read_text()


@pytest.mark.parametrize("version", ["6", "9"])
@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_the_files_of_an_unfinished_commit_are_not_read(tmp_path, kind, version):
    table = tmp_path / "t"
    settings = KEYED | {"type": kind, VERSION: version, PARTITION: "p"}
    write_rows(table, {"id": [1, 2], "ts": [1, 1], "p": ["a", "a"]}, settings)
    before = ours(table)
    lost = write_rows(table, {"id": [1, 3], "ts": [2, 2], "p": ["a", "b"]})["instant"]
    (completed,) = (table / ".hoodie").rglob(f"{lost}*commit")
    completed.unlink()
    assert ours(table) == ours(table, read_optimized=True) == ours(table, since="0") == before
    assert ours(table, as_of="9999-01-01") == before


@pytest.mark.parametrize(("index", "message"), [(0, "is damaged"), (1, "is not a Parquet file")])
def test_a_file_that_is_cut_short_is_an_error(tmp_path, index, message):
    table = tmp_path / "t"
    for ts in (1, 2):
        write_rows(table, {"id": [1], "ts": [ts]}, KEYED | {"type": "mor"})
    path = data_files(table)[index]
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ferry.Error, match=message):
        ours(table)


def test_the_views_of_a_merge_on_read_table(tmp_path):
    table = tmp_path / "t"
    first = write_rows(table, {"id": [1, 2, 3], "ts": [1] * 3}, KEYED | {"type": "mor"})["instant"]
    deleting = {"id": [1, 2, 3], "ts": [2, 0, 2], "_hoodie_is_deleted": [False, False, True]}
    second = write_rows(table, deleting)["instant"]
    opened = ferry.read_hudi(table, "id")
    write_rows(table, {"id": [4], "ts": [3]})
    assert sorted(opened.read_all()["id"].to_pylist()) == [1, 2]
    assert ids(table, read_optimized=True) == [1, 2, 3, 4]
    for _ in ("before compaction", "after"):
        assert ids(table, since=first) == [1, 4]
        assert ids(table, since=first, as_of=second) == [1]
        assert ids(table, since=second) == [4]
        upkeep("compact", table)
    assert ids(table, read_optimized=True) == [1, 2, 4]


def test_a_table_is_an_input_of_run(run, spark_table):
    done = run("ferry_count", "id", None, "--since", FIRST, source=spark_table)
    assert [list(row.values()) for row in rows_of(done.stdout)] == [["2"]]
    inside = run("Inverse", "id", source=spark_table / "byteField=10", status=1)
    assert f"{spark_table} is a Hudi table" in inside.stderr
    plain = run("Inverse", "id", "id\n1\n", "--read-optimized", status=2)
    assert "are for a Hudi table" in plain.stderr


def test_a_table_is_a_table_in_sql(cli, spark_table, tmp_path):
    shutil.move(spark_table, tmp_path / "it's")
    script = f"""
        SELECT count(*) AS n FROM 'it''s';
        SELECT arrayField[1].arr_struct_f1 AS colour FROM 'it''s' WHERE id = 4;
        SELECT max(_hoodie_commit_time) AS last
          FROM read_hudi('it''s', as_of := {FIRST}, meta_columns := true);
        SELECT sum(a.id) AS ids
          FROM read_hudi('it''s', since := '{FIRST}') a JOIN 'it''s' USING (id);
        FROM read_hudi('absent');"""
    done = cli("sql", "--format", "jsonl", "-c", script, status=1)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert found == [{"n": 4}, {"colour": "orange"}, {"last": FIRST}, {"ids": 5}]
    assert "absent is not a Hudi table" in done.stderr
