"""Writing Hudi tables, judged by Apache's reader and by a model of the merge."""

import datetime as dt
import random
import re
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ferry
from hudi_writes import (  # noqa: F401
    KEYED,
    OPERATION,
    PARTITION,
    VERSION,
    apaches,
    data_files,
    fetched_hudi,
    in_order,
    ours,
    spark_table_fixture,
    timeline,
    upkeep,
    write_rows,
)

DELETED = "_hoodie_is_deleted"
VERSIONS = pa.schema(
    {"id": pa.int64(), "city": pa.string(), "ts": pa.int64(), "v": pa.int32(), DELETED: pa.bool_()}
)
ONE = {"id": [1], "ts": [1], "v": ["a"]}


@pytest.fixture
def table(tmp_path):
    # Each of these has a meaning in a URI, a pattern or SQL.
    return tmp_path / "my table's [1]"


def apply_to_model(model, rows, is_global):
    """docs/merge.md, where the stored row is a key's first version."""
    latest = dict(model)
    for row in rows:
        key = row["id"] if is_global else (row["id"], row["city"])
        rank = -1 if row["ts"] is None else row["ts"]
        before = latest.get(key)
        if row[DELETED] and row["ts"] is None:
            latest.pop(key, None)
        elif before is None or before["ts"] is None or rank >= before["ts"]:
            latest[key] = row
    return {key: row for key, row in latest.items() if not row[DELETED]}


@pytest.mark.parametrize(
    "settings",
    [
        {"type": "cow"},
        {"type": "mor"},
        {"type": "mor", VERSION: "6"},
        {"type": "mor", VERSION: "8", "hoodie.index.type": "GLOBAL_SIMPLE"},
    ],
    ids=lambda settings: "-".join(settings.values()),
)
def test_random_batches_give_the_models_rows_to_both_readers(tmp_path, settings):
    table, dice, model, snapshots = tmp_path / "t", random.Random(20), {}, {}
    for turn in range(7):
        # Most batches are such that a log can hold them.
        odd = turn in (3, 5)
        rows = [
            {
                "id": dice.randrange(30),
                "city": dice.choice(["a", "b", None]),
                "ts": None if odd and dice.random() < 0.2 else dice.randrange(6) + turn,
                "v": dice.randrange(1000),
                DELETED: dice.random() < 0.2,
            }
            for _ in range(dice.choice([6, 60]))
        ]
        given = settings | KEYED | {PARTITION: "city"} if turn == 0 else {}
        outcome = write_rows(table, pa.Table.from_pylist(rows, VERSIONS), given)
        after = apply_to_model(model, rows, "hoodie.index.type" in settings)
        assert outcome["inserted"] == len(after.keys() - model.keys())
        assert outcome["deleted"] == len(model.keys() - after.keys())
        model = after
        expected = in_order(
            {k: v for k, v in row.items() if k != DELETED} for row in model.values()
        )
        snapshots[outcome["instant"]] = expected
        assert ours(table) == expected
        assert apaches(table) == expected
        if turn == 4:
            upkeep("compact", table)
            assert ours(table, read_optimized=True) == expected
    assert settings["type"] == "cow" or any(".log." in path.name for path in data_files(table))
    for instant, expected in snapshots.items():
        assert ours(table, as_of=instant) == expected


PLAIN_TYPES = {
    "yes": pa.array([True, None, False]),
    "int": pa.array([-(2**31), None, 7], pa.int32()),
    "float": pa.array([1.5, None, float("inf")], pa.float32()),
    "double": pa.array([-1e300, None, 0.1]),
    "price": pa.array([Decimal("-0.01"), None, Decimal("9" * 36 + ".99")], pa.decimal128(38, 2)),
    "small": pa.array([Decimal("-99.9"), None, Decimal("12.8")], pa.decimal128(3, 1)),
    "text": pa.array(["", None, "é\0😀"]),
    "bytes": pa.array([b"", None, b"\xff\0"]),
    "day": pa.array([dt.date(1500, 1, 1), None, dt.date(2026, 8, 1)]),
    "local": pa.array([dt.datetime(1969, 12, 31, 23, 59, 59, 999999), None, dt.datetime.max]),
    "moment": pa.array([-1, None, 2**50], pa.timestamp("us", "UTC")),
}
NESTED_TYPES = {
    "list": pa.array([[1, None], None, []]),
    "map": pa.array([[("", 2.5), ("k", None)], None, []], pa.map_(pa.string(), pa.float64())),
    "struct": pa.array(
        [{"a": [{"b": Decimal("1.5")}, None], "c": None}, None, {"a": [], "c": "x"}]
    ),
}


@pytest.mark.parametrize("kind", ["cow", "mor"])
@pytest.mark.parametrize("types", [PLAIN_TYPES, PLAIN_TYPES | NESTED_TYPES], ids=["flat", "nested"])
def test_each_type_lasts_through_a_write_a_rewrite_and_a_log(tmp_path, kind, types):
    table = tmp_path / "t"
    first = pa.table({"id": [1, 2, 3], "ts": [1, 1, 1]} | types)
    second = pa.table({"id": [4, 5, 6], "ts": [1, 1, 1]} | types)
    both = pa.concat_tables([first, second])
    write_rows(table, both, KEYED | {"type": kind})
    write_rows(table, second)
    assert ours(table) == both.to_pylist()
    in_utc = both["local"].cast(pa.timestamp("us", "UTC"))
    for_others = both.set_column(both.column_names.index("local"), "local", in_utc).to_pylist()
    assert apaches(table) == for_others
    upkeep("compact", table)
    assert apaches(table) == for_others
    for name in types.keys() & NESTED_TYPES.keys():
        assert ours(table, name) == in_order(both.select([name]).to_pylist())


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([-5, -1, 0, 9, 10], pa.int32()),
        ([float("-inf"), -1.5, -1e-9, 0.0, 2.0], pa.float64()),
        ([Decimal(text) for text in ["-1e30", "-1", "0", "255", "1e30"]], pa.decimal128(38, 0)),
        (["", "a", "a\0", "ab", "é"], pa.string()),
        ([dt.date(1, 1, 1), dt.date(1969, 1, 1), dt.date(1970, 1, 2)], pa.date32()),
    ],
    ids=str,
)
def test_the_greater_ordering_value_wins_within_a_batch_and_against_the_table(table, values, kind):
    pairs = [(stored, given) for stored in values for given in values]
    ids = list(range(len(pairs)))
    stored, given = (pa.array(side, kind) for side in zip(*pairs, strict=True))
    settings = {"primaryKey": "id", "preCombineField": "ts,n"}
    rows = [pa.table({"id": ids, "ts": side, "n": [0] * len(ids)}) for side in (stored, given)]
    write_rows(table, rows[0], settings)
    write_rows(table, rows[1])
    write_rows(table / ".." / "at once", pa.concat_tables(rows), settings)
    expected = in_order({"id": i, "ts": max(pair), "n": 0} for i, pair in enumerate(pairs))
    assert ours(table) == ours(table / ".." / "at once") == expected


def test_each_operation(tmp_path):
    table = tmp_path / "t"

    def after(operation, rows, **settings):
        write_rows(table, rows, settings | {OPERATION: operation})
        assert apaches(table) == ours(table)
        return [(row["id"], row["v"]) for row in ours(table)]

    def rows(*triples):
        return dict(zip(["id", "v", "city"], zip(*triples, strict=True), strict=True))

    created = {"primaryKey": "id", "type": "mor", PARTITION: "city"}
    twice = rows((1, "a", "x"), (1, "b", "x"), (2, "c", "y"))
    assert after("bulk_insert", twice, **created) == [(1, "a"), (1, "b"), (2, "c")]
    assert after("insert", rows((2, "d", "y"))) == [(1, "a"), (1, "b"), (2, "c"), (2, "d")]
    assert after("upsert", rows((1, "e", "x"))) == [(1, "e"), (2, "c"), (2, "d")]
    assert after("delete", {"id": [2, 9], "city": ["y", "z"]}) == [(1, "e")]
    assert after("insert_overwrite", rows((3, "f", "y"))) == [(1, "e"), (3, "f")]
    assert after("insert_overwrite", rows((4, "g", "x"))) == [(3, "f"), (4, "g")]
    assert after("insert_overwrite_table", rows((5, "h", "z"))) == [(5, "h")]
    assert not (table / "z" / "9").exists()


def test_a_table_with_no_key_takes_inserts(table):
    write_rows(table, {"v": [1, 1]}, {OPERATION: "insert"})
    write_rows(table, {"v": [1]})
    keys = ours(table, "_hoodie_record_key")
    assert len({row["_hoodie_record_key"] for row in keys}) == 3
    with pytest.raises(ferry.Error, match="has no key"):
        write_rows(table, {"v": [1]}, {OPERATION: "upsert"})


def test_inserts_fill_small_files_and_large_ones_are_cut(table):
    for start in range(3):
        write_rows(table, {"id": [start], "ts": [0]}, KEYED)
    assert len(ours(table, "_hoodie_file_name")) == 3
    assert len({row["_hoodie_file_name"] for row in ours(table, "_hoodie_file_name")}) == 1
    limit = {"hoodie.parquet.max.file.size": "100000", "hoodie.parquet.block.size": "50000"}
    write_rows(table, {"id": range(10, 30_000), "ts": [0] * 29_990}, limit)
    before = data_files(table)
    assert len(before) > 6
    assert write_rows(table, {"id": [2000], "ts": [1]}, limit)["updated"] == 1
    assert len(data_files(table)) == len(before) + 1
    assert len(apaches(table)) == 29_993


def test_each_row_names_its_commit_partition_and_file_across_pages_and_groups(table):
    rows = {"id": range(70_000), "p": ["a"] * 70_000}
    settings = {"primaryKey": "id", PARTITION: "p", "hoodie.parquet.block.size": "1500000"}
    instant = write_rows(table, rows, settings)["instant"]
    (path,) = data_files(table)
    assert pq.read_metadata(path).num_row_groups > 1
    found = pq.read_table(path, partitioning=None)
    names = ["_hoodie_commit_time", "_hoodie_partition_path", "_hoodie_file_name"]
    assert [found[name].unique().to_pylist() for name in names] == [[instant], ["a"], [path.name]]
    assert len(found["_hoodie_commit_seqno"].unique()) == 70_000


def test_a_base_file_says_what_its_keys_are(table):
    write_rows(table, {"id": [10, 9, 200], "ts": [0] * 3}, KEYED)
    footer = pq.read_metadata(*data_files(table)).metadata
    assert (footer[b"hoodie_min_record_key"], footer[b"hoodie_max_record_key"]) == (b"10", b"9")
    assert footer[b"org.apache.hudi.bloomfilter"]


def test_keys_and_partitions_are_hudis(table):
    settings = {
        "primaryKey": "ID, who.name",
        PARTITION: "day,city",
        "hoodie.datasource.write.hive_style_partitioning": "true",
        "hoodie.datasource.write.partitionpath.urlencode": "true",
    }
    who = [{"name": None}, {"name": "b"}]
    rows = {"id": [1, 2], "who": who, "day": [dt.date(2026, 8, 1)] * 2, "city": ["../a:b", ""]}
    write_rows(table, rows, settings)
    assert [
        list(row.values()) for row in ours(table, "_hoodie_record_key", "_hoodie_partition_path")
    ] == [
        ["id:1,who.name:__null__", "day=2026-08-01/city=..%2Fa%3Ab"],
        ["id:2,who.name:b", "day=2026-08-01/city=__HIVE_DEFAULT_PARTITION__"],
    ]
    assert write_rows(table, rows)["updated"] == 2


def test_any_text_that_can_be_a_folder_is_a_partition(table):
    names = ["Zürich", "東京", "a b%41?#*", "_x", ".y", "x\\y", "a=b", "default", "2026/08/01"]
    rows = {"id": [1] * len(names), "p": names}
    write_rows(table, rows, {"primaryKey": "id", "type": "mor", PARTITION: "p"})
    assert write_rows(table, rows)["updated"] == len(names)
    assert ours(table) == in_order(pa.table(rows).to_pylist())
    with pytest.raises(ferry.Error, match="'2026/08/01' would lie within the partition '2026'"):
        write_rows(table, {"id": [1], "p": ["2026"]})


def test_a_timestamp_may_name_the_partition(table):
    settings = {
        "primaryKey": "id",
        PARTITION: "at:TIMESTAMP",
        "hoodie.keygen.timebased.timestamp.type": "EPOCHMILLISECONDS",
        "hoodie.keygen.timebased.output.dateformat": "yyyy/MM",
        "hoodie.keygen.timebased.timezone": "UTC",
    }
    write_rows(table, {"id": [1], "at": [0]}, settings)
    assert write_rows(table, {"id": [1], "at": [86_400_000]})["updated"] == 1
    assert ours(table, "_hoodie_partition_path") == [{"_hoodie_partition_path": "1970/01"}]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"hoodie.record.merge.mode": "COMMIT_TIME_ORDERING"}, [(1, 0), (2, 9)]),
        ({"payloadClass": "org.apache.hudi.common.model.AWSDmsAvroPayload"}, [(1, 0)]),
        ({"hoodie.payload.delete.field": "Op", "hoodie.payload.delete.marker": "D"}, [(1, 5)]),
    ],
    ids=["by arrival", "payload", "marker"],
)
def test_the_table_remembers_how_it_merges(table, settings, expected):
    first = {"id": [1, 2], "ts": [5, 5], "Op": ["I", "I"]}
    write_rows(table, first, KEYED | {"type": "mor"} | settings)
    write_rows(table, {"id": [1, 2], "ts": [0, 9], "Op": ["U", "D"]})
    assert [(row["id"], row["ts"]) for row in ours(table)] == expected
    assert write_rows(table, first, settings)["instant"]


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_a_new_column_is_null_in_earlier_rows(tmp_path, kind):
    table = tmp_path / "t"
    first = write_rows(table, {"id": [1, 2], "ts": [1, 1]}, KEYED | {"type": kind})
    write_rows(table, {"note": ["new"], "TS": pa.array([2], pa.int8()), "id": [2]})
    expected = [{"id": 1, "ts": 1, "note": None}, {"id": 2, "ts": 2, "note": "new"}]
    assert ours(table) == apaches(table) == expected
    assert ours(table, as_of=first["instant"]) == [{"id": 1, "ts": 1}, {"id": 2, "ts": 1}]


@pytest.fixture(scope="module")
def standing(tmp_path_factory):
    table = tmp_path_factory.mktemp("standing") / "t"
    write_rows(table, ONE | {"city": ["x"]}, KEYED | {PARTITION: "city"})
    return table


ROW = ONE | {"city": ["x"]}


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (ROW | {"v": [1]}, {}, "column v is BIGINT in the input, and VARCHAR in the table"),
        (ROW | {"ts": [1.0]}, {}, "column ts is DOUBLE in the input, and BIGINT in the table"),
        ({"id": [1], "ts": [1], "city": ["x"]}, {}, "lacks the table's column v"),
        ({"id": [1], "city": ["x"], DELETED: [False]}, {}, "row 1: the input lacks"),
        (ONE, {OPERATION: "delete"}, "lacks the column city"),
        (ROW | {"V": ["b"]}, {}, "column V is there twice"),
        (ROW | {"a b": [1]}, {}, "column 'a b' cannot be in a Hudi table"),
        (ROW | {"at": [dt.time(1)]}, {}, "column at is TIME, which a Hudi table cannot hold"),
        (ROW | {"at": pa.array([1], pa.timestamp("ns"))}, {}, "row 1, column at: "),
        (ROW | {"id": pa.array([None], pa.int64())}, {}, "row 1, column id: the key is NULL"),
        (ROW | {"city": ["../outside"]}, {}, "the partition '../outside' cannot be a folder"),
        (ROW | {"city": [".hoodie"]}, {}, "cannot be a folder"),
        (ROW | {"city": ["x/y"]}, {}, "'x/y' would lie within the partition 'x'"),
        (ROW | {"city": ["09:30"]}, {}, "urlencode=true can hold it"),
        (ROW | {"city": ["x/"]}, {}, "cannot be a folder"),
        (ROW | {DELETED: [True]}, {OPERATION: "insert"}, "only an upsert or a delete"),
        (ROW, {"primaryKey": "v"}, "primaryKey=v contradicts the table"),
        (ROW, {"hoodie.table.ordering.fields": "v"}, "which has ts"),
        (ROW, {PARTITION: ""}, "which has city"),
        (ROW, {"type": "mor"}, "which has COPY_ON_WRITE"),
        (ROW, {"hoodie.merge-engine": "aggregate"}, "which has deduplicate"),
        (ROW, {"hoodie.index.type": "GLOBAL_SIMPLE"}, "contradicts"),
        (ROW, {"recordMergeMode": "COMMIT_TIME_ORDERING"}, "contradicts"),
        (ROW, {"hoodie.index.type": "BUCKET"}, "not 'BUCKET'"),
        (ROW, {"primaryKey": "id", "hoodie.table.recordkey.fields": "v"}, "disagree"),
        (ROW, {"hoodie.parquet.max.filesize": "1"}, "Did you mean 'hoodie.parquet.max.file.size'"),
        (ROW, {"hoodie.parquet.compression.codec": "rar"}, "or uncompressed, not 'rar'"),
        (ROW, {"hoodie.clean.commits.retained": "1O"}, "is a whole number, not '1O'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_changes_nothing(standing, rows, settings, message):
    before = sorted(standing.parent.rglob("*"))
    with pytest.raises(ferry.Error, match=re.escape(message)):
        write_rows(standing, rows, settings)
    assert sorted(standing.parent.rglob("*")) == before


def test_a_table_is_made_only_in_a_place_of_its_own(tmp_path, standing):
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "notes.txt").touch()
    for place, settings, message in [
        (tmp_path / "full", KEYED, "holds files, and is not a Hudi table"),
        (tmp_path / "full" / "notes.txt", KEYED, "is a file"),
        (standing / "inner", KEYED, "is inside the Hudi table"),
        (tmp_path / "new", {}, "needs a key"),
        (tmp_path / "new", {"primaryKey": "key"}, "primaryKey names key, which is none of"),
        ("s3://bucket/t", KEYED, "local or mounted folder"),
    ]:
        with pytest.raises(ferry.Error, match=message):
            write_rows(place, ONE, settings)
    assert [path.name for path in tmp_path.iterdir()] == ["full"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "hoodie.table.cdc.enabled=true",
            "hoodie.table.cdc.enabled=true, which ferry can only read",
        ),
        ("hoodie.table.metadata.partitions=files,record_index", "has the index record_index"),
        ("hoodie.compaction.payload.class=com.example.Own", "com.example.Own, which ferry cannot"),
        ("ferry.merge.version=2", "which a later ferry wrote"),
    ],
)
def test_a_table_that_a_write_would_harm_is_refused(spark_table, line, message):
    rows = ferry.read_hudi(spark_table).read_all()
    with (spark_table / ".hoodie" / "hoodie.properties").open("a") as properties:
        print(line, file=properties)
    with pytest.raises(ferry.Error, match=message):
        write_rows(spark_table, rows)


def test_a_commit_that_would_hide_behind_a_later_instant_is_refused(table):
    write_rows(table, ONE, KEYED)
    (table / ".hoodie" / "timeline" / "99990101000000000.commit.requested").touch()
    with pytest.raises(ferry.Error, match="Set TZ to the zone of the table's other writers"):
        write_rows(table, ONE)


def test_a_write_completes_a_compaction_that_was_stopped(tmp_path):
    table = tmp_path / "t"
    for ts in (1, 2):
        write_rows(table, ONE | {"ts": [ts]}, KEYED | {"type": "mor"})
    upkeep("compact", table)
    (completed,) = (table / ".hoodie").rglob("*.commit")
    completed.unlink()
    # Until it completes, a marker stands for each of its files.
    markers = table / ".hoodie" / ".temp" / completed.name[:17]
    markers.mkdir()
    for path in table.glob(f"*_{markers.name}.parquet"):
        (markers / f"{path.name}.marker.MERGE").touch()
    assert ours(table, "ts") == [{"ts": 2}]
    write_rows(table, ONE | {"ts": [3]})
    assert {line["state"] for line in timeline(table)} == {"completed"}
    assert [row["ts"] for row in apaches(table)] == [3]


def test_a_writer_with_a_heartbeat_is_not_rolled_back(table):
    pending = str(int(write_rows(table, ONE, KEYED)["instant"]) + 1)
    (table / ".hoodie" / "timeline" / f"{pending}.commit.requested").touch()
    (table / ".hoodie" / ".heartbeat").mkdir(exist_ok=True)
    (table / ".hoodie" / ".heartbeat" / pending).touch()
    with pytest.raises(ferry.Error, match="another writer is at work"):
        write_rows(table, ONE)


@pytest.mark.parametrize("version", ["6", "9"])
def test_a_batch_is_applied_once_even_after_its_commit_is_archived(table, version):
    brief = {
        "hoodie.clean.commits.retained": "1",
        "hoodie.keep.min.commits": "2",
        "hoodie.keep.max.commits": "3",
        "hoodie.commits.archival.batch": "1",
    }
    batch = f'monday "{uuid.UUID(int=1)}"'
    first = write_rows(table, ONE, KEYED | {VERSION: version}, batch_id=batch)
    for turn in range(4):
        write_rows(table, ONE | {"v": ["later"]}, brief, batch_id=f"{batch}{turn}")
    assert first["instant"] not in [line["instant"] for line in timeline(table)]
    again = write_rows(table, ONE, batch_id=batch)
    assert (again["instant"], again["repeated"]) == (first["instant"], True)
    assert ours(table, "v") == [{"v": "later"}]
    with pytest.raises(ferry.Error, match="has no snapshot as of"):
        ours(table, as_of=first["instant"])
