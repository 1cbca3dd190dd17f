"""`ferry merge --into` and `ferry hudi`."""

import datetime as dt
import fcntl
import json
import os
import pty
import random
import signal
import subprocess
import tarfile
import time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commands import follows, write
from hudi_writes import (  # noqa: F401
    KEYED,
    PARTITION,
    apaches,
    as_sets,
    data_files,
    fetched_hudi,
    in_order,
    ours,
    timeline,
    write_rows,
)

AVERAGE = "dev.ferry.examples.Average"
SHIPPED = ["sum", "product", "count", "min", "max", "first_value", "last_value"]
SHIPPED += ["first_non_null_value", "last_non_null_value"]


@pytest.fixture
def into(cli, tmp_path):
    """Merges a file, which gets `content`, into the table t."""

    def into(content, *options, source="in.csv", **keywords):
        if content is not None:
            write(tmp_path, source, content)
        return cli("merge", "--into", "t", *options, source, **keywords)

    return into


@pytest.fixture
def start(ferry_path, tmp_path):
    started = []

    def start(*arguments, stderr=subprocess.PIPE):
        command = [ferry_path, "merge", "--into", "t", *arguments]
        started.append(
            subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=stderr)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def sets(*settings):
    return [f"--set={each}" for each in settings]


def test_text_gets_its_types_once_and_then_the_tables(into, tmp_path):
    first = "id,ts,zip,price,day\n1,9,007,1.50,2026-08-01\n1,10,010,2,2026-08-02\n2,1,1,,\n"
    done = into(first, *as_sets(KEYED), "--type", "price=DECIMAL(9,3)", env={"TZ": "Etc/GMT+5"})
    (commit,) = timeline(tmp_path / "t")
    assert done.stdout == f"Committed {commit['instant']}: 2 inserted, 0 updated, 0 deleted.\n"
    assert done.stderr == ""
    # As Hudi's other writers do, it names an instant by the machine's clock.
    named = dt.datetime.strptime(commit["instant"][:14] + "-0500", "%Y%m%d%H%M%S%z")
    assert abs(dt.datetime.now(dt.UTC) - named) < dt.timedelta(minutes=10)
    second = '\ufeffID;ts;zip;price;day;note\r\n2;2;12;"1.234,125";23.03.2019;x\r\n1;3;;;;\r\n'
    assert "1 updated, 0 deleted, 1 older than stored" in into(second).stdout
    assert [list(row.values()) for row in apaches(tmp_path / "t")] == [
        [1, 10, "010", Decimal(2), dt.date(2026, 8, 2), None],
        [2, 2, "12", Decimal("1234.125"), dt.date(2019, 3, 23), "x"],
    ]
    refused = into("id,ts,zip,price,day,note\n3,1,,1,,\n4,1,,0.0001,,\n", status=1)
    assert refused.stderr.startswith("ferry: in.csv, row 2, column price: ")
    assert len(timeline(tmp_path / "t")) == 2


def test_nested_json_is_checked_value_by_value(into, tmp_path):
    nested = pa.struct({"n": pa.int32(), "at": pa.date32(), "tags": pa.list_(pa.string())})
    write_rows(tmp_path / "t", {"id": [0], "s": pa.array([None], nested)}, {"primaryKey": "id"})
    into('{"id": 1, "s": {"at": "2026-08-01", "n": 7}}\n', source="in.jsonl")
    expected = {"n": 7, "at": dt.date(2026, 8, 1), "tags": None}
    assert ours(tmp_path / "t")[1] == {"id": 1, "s": expected}
    refused = into('{"id": 1, "s": {"n": 7.5}}\n', source="in.jsonl", status=1)
    assert refused.stderr == "ferry: in.jsonl, row 1, column s: 7.5 does not fit INTEGER\n"


def test_wrong_usage_is_refused_before_a_table_is_made(into, cli, tmp_path):
    for options, message in [
        (["-o", "out.csv"], "neither --output"),
        (["--partition-by", "id"], "partitionpath.field"),
        (["--memory-mib", "100"], "512 or more"),
        (sets("primaryKey=id", "primaryKey=v"), "disagree"),
        (sets("primaryKey=id", "type=both"), "ferry: type is COPY_ON_WRITE or MERGE_ON_READ"),
    ]:
        assert message in into("id\n1\n", *options, status=2).stderr
    assert "needs --into" in cli("merge", "--batch-id=1", "in.csv", status=2).stderr
    assert "Did you mean 'compact'" in cli("hudi", "compcat", status=2).stderr
    assert not (tmp_path / "t").exists()


def test_batches_aggregate_as_one_merge_of_them_all_does(into, cli, tmp_path, examples_jar):
    dice, header = random.Random(4), ["id", "city", "ts", *SHIPPED, "exact", "mean"]

    def line(ts):
        cells = [dice.choice(["", "1", "2", "-3"]) for _ in SHIPPED]
        key = [dice.randrange(400), dice.choice(["a", ""])]
        exact, mean = dice.choice(["1.5", "0.7"]), dice.choice(["", "1.5", "8"])
        return ",".join(map(str, [*key, ts, *cells, exact, mean, dice.random() < 0.1])) + "\n"

    # Within a batch, the versions come in any order.
    batches = ["".join(line(10 * n + dice.randrange(10)) for _ in range(1500)) for n in range(3)]
    head = ",".join([*header, "_hoodie_is_deleted"]) + "\n"
    functions = {name: name for name in SHIPPED} | {"exact": "product", "mean": AVERAGE}
    settings = [*as_sets(KEYED | {PARTITION: "city", "type": "mor"}), *sets(*follows(**functions))]
    for batch in batches:
        into(head + batch, "--jar", examples_jar, *(settings if batch is batches[0] else []))
    write(tmp_path, "all.csv", head + "".join(batches))
    cli("merge", "--jar", examples_jar, *settings, "all.csv", "-o", "all.parquet")
    expected = in_order(pq.read_table(tmp_path / "all.parquet", columns=header).to_pylist())
    assert len(expected) > 500
    assert ours(tmp_path / "t") == expected
    assert apaches(tmp_path / "t") == expected


def test_the_kept_table_goes_on_from_its_states_and_takes_a_late_row(into, tmp_path, examples_jar):
    """It has one key, from (ts 1, a, 1) and (ts 5, NULL, 2), in a batch called monday."""
    with tarfile.open(Path(__file__).with_name("hudi-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    late = "id,ts,first,filled,n,mean\n1,3,c,c,c,6\n"
    assert "has applied this batch" in into(late, "--batch-id=monday").stdout
    into(late, "--jar", examples_jar, "--batch-id=tuesday")
    expected = {"id": 1, "ts": 5, "first": "c", "filled": "a", "n": 2, "mean": 3.0}
    assert ours(tmp_path / "t") == [expected]
    pq.write_table(pa.Table.from_pylist([expected | {"ts": 6.0}]), tmp_path / "in.parquet")
    retyped = into(None, "--jar", examples_jar, source="in.parquet", status=1)
    assert retyped.stderr.startswith("ferry: column ts is DOUBLE in the input, and BIGINT in")
    changed = into(late, *sets("fields.n.aggregate-function=sum"), status=2)
    assert "contradicts the table" in changed.stderr


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more


def test_writers_wait_for_each_other_and_lose_no_update(start, tmp_path):
    settings = dict(each.split("=") for each in follows(n="sum"))
    first = {"primaryKey": "id", "hoodie.datasource.write.operation": "insert"}
    write_rows(tmp_path / "t", {"id": [1], "n": [1]}, settings | first)
    write(tmp_path, "ten.csv", "id,n\n1,10\n")
    write(tmp_path, "hundred.csv", "id,n\n1,100\n")
    terminal, its_end = pty.openpty()
    with (tmp_path / "t" / ".hoodie" / ".aux" / "ferry.lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        piped, shown = start("ten.csv"), start("hundred.csv", stderr=its_end)
        os.close(its_end)
        read_until(piped.stderr.fileno(), b"waiting for another writer")
        # The progress bar, which only a terminal gets.
        read_until(terminal, b"\rwaiting")
    assert (piped.wait(), shown.wait()) == (0, 0)
    os.close(terminal)
    assert apaches(tmp_path / "t") == [{"id": 1, "n": 111}]


@pytest.mark.parametrize(
    ("kind", "sign", "stop"),
    [("cow", "*.parquet", signal.SIGKILL), ("mor", ".*.log.*", signal.SIGKILL)]
    + [("mor", "*.requested", signal.SIGKILL), ("cow", "*.parquet", signal.SIGINT)],
)
def test_a_stopped_write_shows_nothing_and_the_next_cleans_up(start, tmp_path, kind, sign, stop):
    table, count = tmp_path / "t", 40_000

    def version(ts):
        return pa.table({"id": range(count), "ts": [ts] * count, "p": [0, 1, 2, 3] * (count // 4)})

    first = write_rows(table, version(1), KEYED | {"type": kind, PARTITION: "p"})["instant"]
    pq.write_table(version(2), tmp_path / "in.parquet")
    before = set(table.rglob(sign))
    process = start("--batch-id=1", "in.parquet")
    while set(table.rglob(sign)) == before and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(stop)
    process.wait()
    seen = {row["ts"] for row in ours(table, "ts")}
    # The signal may have come too late, but never for a part of the rows.
    assert seen in ({1}, {2})
    outcome = write_rows(table, version(2), batch_id="1")
    assert outcome["repeated"] == (seen == {2})
    assert {line["state"] for line in timeline(table)} == {"completed"}
    assert all(first in path.name or outcome["instant"] in path.name for path in data_files(table))
    assert {row["ts"] for row in ours(table, "ts")} == {2}


def test_compact_clean_and_timeline(cli, tmp_path):
    table = tmp_path / "t"
    write_rows(table, {"id": [1, 2], "ts": [1, 1]}, KEYED | {"type": "mor"}, batch_id="one")
    write_rows(table, {"id": [1], "ts": [2]})
    assert cli("hudi", "compact", "t").stdout.startswith("Compacted 1 file group as ")
    expected = [{"id": 1, "ts": 2}, {"id": 2, "ts": 1}]
    assert ours(table, read_optimized=True) == expected
    versions = sets("hoodie.clean.policy=KEEP_LATEST_FILE_VERSIONS")
    cleaned = cli("hudi", "clean", *versions, "--set=hoodie.clean.fileversions.retained=1", "t")
    assert cleaned.stdout.startswith("Removed 2 files as ")
    assert len(data_files(table)) == 1
    assert apaches(table) == expected
    lines = json.loads(cli("hudi", "timeline", "--format=json", "t").stdout)
    assert [(line["action"], line["updated"], line["batch_id"]) for line in lines] == [
        ("deltacommit", 0, "one"),
        ("deltacommit", 1, None),
        ("commit", 1, None),
        ("clean", None, None),
    ]
    with pytest.raises(Exception, match="has no snapshot as of"):
        ours(table, as_of=lines[1]["instant"])
