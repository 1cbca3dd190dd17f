"""`ferry hive`'s warehouse: what lasts, what is never lost, and what is refused.

What each statement prints is held to a real Hive by tests/engines/hive/cases/tables.hql.
"""

import json
import resource
import shutil
import time
from pathlib import Path

from commands import write
from hive_warehouses import files_in, hive_fixture, numbers  # noqa: F401

KEPT = Path(__file__).with_name("warehouse-1")
SLEEP = "reflect('java.lang.Thread', 'sleep', 600000L)"


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.001)


def leftovers(folder):
    return [*folder.rglob(".ferry-staging-*"), *folder.rglob("journals/*")]


def test_a_warehouse_of_version_1_opens_wherever_it_is_put(hive):
    shutil.copytree(KEPT, hive.warehouse)
    tables = hive.warehouse / ".ferry" / "tables" / "shop"
    (tables / "newer.json").write_text(json.dumps({"version": 2}))
    (tables / "broken.json").write_text('{"version": 1, "own')
    hive.check(
        {
            "SHOW DATABASES": ["default", "shop"],
            "SELECT * FROM shop.sales": ["1\tNULL\t2024-01-05", '2\t["a","b"]\t2024-01-06'],
            "SELECT * FROM shop.recent": ["2"],
            # The sample was killed half way through replacing this table's file.
            "SELECT * FROM notes": ["old"],
            "INSERT INTO shop.sales PARTITION (day='2024-01-06') SELECT 3, array('c')": [],
            "SELECT sum(n) FROM shop.recent": ["5"],
            "SELECT * FROM shop.newer": "Use a newer ferry",
            "SELECT * FROM shop.broken": "broken.json is damaged",
        }
    )
    assert not leftovers(hive.warehouse)


def test_a_failed_write_changes_nothing(hive, tmp_path):
    write(tmp_path, "out/old", "kept\n")
    hive.check(
        {
            "CREATE TABLE plain AS SELECT 1 a": [],
            "CREATE TABLE parts (a INT) PARTITIONED BY (p INT) STORED AS ORC": [],
            "INSERT INTO parts VALUES (1, 1)": [],
        }
    )
    write(hive.warehouse, "parts/p=3", "a file where a folder is needed")
    before = files_in(tmp_path)
    failing = "if(assert_true(i < 4000) IS NULL, i, 0)"
    rows = numbers(5000)
    hive.check(
        {
            f"INSERT OVERWRITE TABLE plain SELECT {failing} FROM {rows}": "ASSERT_TRUE",
            f"INSERT OVERWRITE DIRECTORY 'out' SELECT {failing} FROM {rows}": "ASSERT_TRUE",
            f"CREATE TABLE made STORED AS PARQUET AS SELECT {failing} FROM {rows}": "ASSERT_TRUE",
            f"""FROM {rows} INSERT OVERWRITE TABLE plain SELECT i
                INSERT OVERWRITE TABLE parts PARTITION (p=1) SELECT {failing}""": "ASSERT_TRUE",
            # This one fails when two partitions are already in place.
            "INSERT OVERWRITE TABLE parts VALUES (7, 1), (7, 2), (7, 3)": "p=3 is not a folder",
            "SET hive.exec.max.dynamic.partitions=2": [],
            "INSERT INTO parts VALUES (7, 4), (7, 5), (7, 6)": "more than 2 partitions",
            f"INSERT OVERWRITE TABLE plain SELECT i FROM {numbers(300_000)}": "File too large",
            "SELECT * FROM parts": ["1\t1"],
        },
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert files_in(tmp_path) == before
    assert not (hive.warehouse / "made").exists()
    assert not leftovers(tmp_path)


def test_a_killed_write_leaves_the_old_rows_or_the_new(hive, tmp_path):
    count = 300
    fill = "INSERT OVERWRITE TABLE t SELECT {}, i FROM " + numbers(count)
    create = "CREATE EXTERNAL TABLE t (a STRING) PARTITIONED BY (p INT) LOCATION 'far'"
    writer = hive.start(f"{create}; {fill.format(1)}; SELECT 0; {fill.format(2)}; SELECT {SLEEP}")
    assert writer.stdout.readline() == "0\n"
    middle = tmp_path / "far" / "p=150" / "000000_0"
    first = middle.stat().st_ino

    def is_replaced():
        try:
            return middle.stat().st_ino != first
        except FileNotFoundError:
            return True

    wait_for(is_replaced, writer)
    writer.kill()
    writer.communicate()

    counts = "SELECT a, count(*) FROM t GROUP BY a"
    stalled = hive.start(f"{counts}; INSERT OVERWRITE TABLE t PARTITION (p=0) SELECT {SLEEP}")
    whole = stalled.stdout.readline().rstrip()
    assert whole in (f"1\t{count}", f"2\t{count}")
    wait_for(lambda: list((tmp_path / "far" / "p=0").glob(".ferry-staging-*")), stalled)
    stalled.kill()
    stalled.communicate()
    hive.check({counts: [whole]})
    assert not leftovers(tmp_path)


def test_two_writers_lose_no_update(hive):
    script = "CREATE TABLE IF NOT EXISTS n AS SELECT 0 a;"
    script += "INSERT OVERWRITE TABLE n SELECT a + 1 FROM n; SELECT count(*) FROM n;" * 15
    for writer in [hive.start(script), hive.start(script)]:
        output, messages = writer.communicate(timeout=120)
        assert output == "1\n" * 15, messages
    assert files_in(hive.warehouse / "n") == {"000000_0": b"30\n"}


def test_only_a_managed_table_loses_its_files(hive, tmp_path):
    for name in ["far/p=1/rows", "moved/rows", "mine", "scratch/.keep"]:
        write(tmp_path, name, "1\n")
    hive.check(
        {
            "CREATE DATABASE d": [],
            """CREATE EXTERNAL TABLE d.far (a INT) PARTITIONED BY (p INT) LOCATION 'far'
               TBLPROPERTIES ('external.table.purge'='true')""": [],
            "MSCK REPAIR TABLE d.far": None,
            "ALTER TABLE d.far PARTITION (p=1) RENAME TO PARTITION (p=2)": [],
            "SELECT * FROM d.far": ["1\t2"],
            "ALTER TABLE d.far DROP PARTITION (p=2)": [],
            "CREATE EXTERNAL TABLE d.near (a INT)": [],
            "LOAD DATA INPATH 'moved' INTO TABLE d.near": [],
            "ALTER TABLE d.near RENAME TO d.nearer": [],
            "CREATE TABLE d.own AS SELECT 1 a": [],
            "CREATE TEMPORARY TABLE brief AS SELECT 1 a": [],
            "DROP DATABASE d CASCADE": [],
            "INSERT OVERWRITE DIRECTORY '.' SELECT 1": "Name a folder of its own",
            "INSERT OVERWRITE DIRECTORY 'warehouse' SELECT 1": "Name a folder of its own",
            "INSERT OVERWRITE DIRECTORY '${unset}/x' SELECT 1": "a variable that is not set",
            "INSERT OVERWRITE DIRECTORY 'mine' SELECT 1": "mine is not a folder",
            "CREATE TABLE o LOCATION 'far' AS SELECT 1 a": "empty folder",
        },
        env={"TMPDIR": str(tmp_path / "scratch")},
    )
    assert set(files_in(tmp_path)) == {
        "far/p=1/rows",
        "mine",
        "scratch/.keep",
        "warehouse/.ferry/lock",
        "warehouse/d.db/near/rows",
    }


def test_what_show_create_prints_makes_the_same_table(hive):
    create = r"""CREATE EXTERNAL TABLE t (`a b` INT COMMENT 'it\'s\; é', m MAP<STRING,ARRAY<INT>>)
        COMMENT 'two\nlines' PARTITIONED BY (p DATE) CLUSTERED BY (m) INTO 3 BUCKETS
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' ESCAPED BY '\\' NULL DEFINED AS ''
        LOCATION 'a [b]' TBLPROPERTIES ('k'='v')"""
    view = "CREATE VIEW v (x COMMENT 'AS') AS WITH w AS (SELECT 1 `as`) SELECT * FROM w"
    shows = {"SHOW CREATE TABLE default.t": None, "SHOW CREATE TABLE v": None}
    first = hive.check({create: [], view: [], **shows, "DROP TABLE t": [], "DROP VIEW v": []})
    again = {"\n".join(first[show]): [] for show in shows}
    hive.check({**again, **{show: first[show] for show in shows}, "SELECT x FROM v": ["1"]})


def test_tables_change_as_in_hive_or_the_statement_is_refused(hive, tmp_path):
    write(tmp_path, "found/p=1/rows", "1\n")
    write(tmp_path, "found/stray/rows", "2\n")
    write(tmp_path, "acid/delta_0000001_0000001/bucket_00000", "1\n")
    write(tmp_path, "lake/.hoodie/hoodie.properties", "")
    hive.check(
        [
            ("CREATE TABLE t (a INT, b STRING) PARTITIONED BY (p STRING)", []),
            ("INSERT INTO t VALUES (1, 'x', 'é')", []),
            ("ALTER TABLE t CHANGE a n BIGINT", []),
            ("ALTER TABLE t SET FILEFORMAT ORC", []),
            ("INSERT INTO t VALUES (2, 'y', 'é'), (3000000000, 'z', 'new')", []),
            ("ALTER TABLE t RENAME TO u", []),
            ("SELECT * FROM u", ["3000000000\tz\tnew", "1\tx\té", "2\ty\té"]),
            ("ALTER TABLE u CHANGE b b BOOLEAN", "where the files hold string"),
            ("ALTER TABLE u CHANGE b b STRING FIRST", "by position"),
            ("ALTER TABLE u CONCATENATE", "does not support ALTER TABLE CONCATENATE"),
            ("CREATE VIEW v AS SELECT * FROM u", []),
            ("CREATE VIEW w AS SELECT n FROM v", []),
            ("ALTER VIEW v AS SELECT * FROM w", "Recursive view"),
            ("ALTER VIEW v AS SELECT 5 n", []),
            ("SELECT * FROM w", ["5"]),
            ("INSERT INTO v SELECT 1", "is a view"),
            ("CREATE EXTERNAL TABLE f (a INT) PARTITIONED BY (p INT) LOCATION 'found'", []),
            ("MSCK REPAIR TABLE f", "stray is no folder named p=VALUE"),
            ("SET hive.msck.path.validation=skip", []),
            ("ALTER TABLE f ADD PARTITION (p='x')", "is of type int"),
            ("MSCK REPAIR TABLE f", None),
            ("SELECT * FROM f", ["1\t1"]),
            ("CREATE EXTERNAL TABLE acid (a INT) LOCATION 'acid'", []),
            ("SELECT * FROM acid", "transactional"),
            ("CREATE EXTERNAL TABLE lake (a INT) LOCATION 'lake'", []),
            ("SELECT * FROM lake", "is a Hudi table"),
            ("CREATE TABLE x (a INT) TBLPROPERTIES ('transactional'='true')", "transactional"),
            ("CREATE TABLE x (a INT DEFAULT 1)", "the constraint DEFAULT"),
            ("CREATE TABLE x (a INT) STORED BY 'a.Handler'", "STORED BY"),
            ("CREATE TABLE x (a INT) LOCATION 'hdfs:///data/x'", "this machine's file systems"),
            ("CREATE TABLE x (a INT) ROW FORMAT SERDE 'a.SerDe'", "ADD JAR"),
            ("CREATE TABLE x STORED AS AVRO TBLPROPERTIES ('avro.schema.literal'='{')", "refuses"),
            ("CREATE TABLE `a/b` (a INT)", "not a valid name"),
            ("SHOW TABLES 'x'", []),
            ("CREATE TABLE n (a INT NOT NULL, b INT NOT NULL DISABLE)", []),
            ("ALTER TABLE n CHANGE a c INT", []),
            ("INSERT INTO n (b) VALUES (1)", "c of default.n is NOT NULL"),
            ("INSERT INTO n SELECT max(i), NULL FROM (SELECT explode(array(1, NULL)) i) t", []),
            ("SELECT * FROM n", ["1\tNULL"]),
        ],
        env={"LC_ALL": "C"},
    )
    assert set(files_in(hive.warehouse / "u")) == {
        "p=new/000000_0",
        "p=é/000000_0",
        "p=é/000000_0_copy_1",
    }
