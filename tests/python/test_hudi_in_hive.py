"""Hudi tables in `ferry hive`."""

import datetime

import pytest

from hudi_writes import KEYED, PARTITION, apaches, fetched_hudi, timeline, write_rows  # noqa: F401


@pytest.fixture(name="hive")
def hive_fixture(cli):
    """Runs statements in one process. Each pair has a query and its rows, or a failure's words."""

    def hive(*steps):
        statements, lines, failures = [], [], []
        for step in steps:
            statement, outcome = step if isinstance(step, tuple) else (step, [])
            statements.append(statement)
            if isinstance(outcome, str):
                failures.append(outcome)
            else:
                lines += outcome
        script = ";\n".join(statements)
        done = cli("hive", "-S", "--keep-going", "--warehouse=w", "-e", script, status=None)
        found = done.stderr.split("FAILED: ")[1:]
        assert len(found) == len(failures), done.stderr
        for words, failure in zip(failures, found, strict=True):
            assert words in failure
        assert [line.replace("\t", "|") for line in done.stdout.splitlines()] == lines

    return hive


def test_every_type_comes_back_as_it_went_in(hive):
    values = {
        "TINYINT": ("-7Y", "-7"),
        "FLOAT": ("CAST(1.5 AS FLOAT)", "1.5"),
        "DECIMAL(20, 2)": ("-1.25BD", "-1.25"),
        "CHAR(3)": ("'a'", "a  "),
        "BINARY": ("binary('ab')", "ab"),
        "DATE": ("DATE '1969-12-31'", "1969-12-31"),
        "ARRAY<TIMESTAMP>": (
            "array(TIMESTAMP '1969-12-31 23:59:59.000001', NULL)",
            '["1969-12-31 23:59:59.000001",null]',
        ),
        "MAP<STRING, STRUCT<`order`: SMALLINT, seen: TIMESTAMP>>": (
            "map('k', named_struct('order', 1S, 'seen', CAST(NULL AS TIMESTAMP)))",
            '{"k":{"order":1,"seen":null}}',
        ),
    }
    columns = ", ".join(f"c{i} {each}" for i, each in enumerate(values))
    given, printed = zip(*values.values(), strict=True)
    hive(
        f"CREATE TABLE t (id INT, {columns}) USING HUDI TBLPROPERTIES (primaryKey = 'id')",
        f"INSERT INTO t SELECT 1, {', '.join(given)}",
        "INSERT INTO t (id) VALUES (2)",
        ("SELECT * FROM t ORDER BY id", ["|".join(["1", *printed]), "2" + "|NULL" * len(values)]),
    )


def test_inserts_upsert_and_overwrite_as_in_spark(hive, tmp_path):
    everything = "SELECT * FROM t ORDER BY id"
    hive(
        "CREATE TABLE old (id INT, city STRING, ts INT, name STRING)",
        "INSERT INTO old VALUES (1, 'a/b', 2, 'x'), (1, 'a/b', 1, 'late'), (2, 'c', 1, 'y')",
        """create table t using hudi
           tblproperties (type = 'mor', primaryKey = id, 'preCombineField' = "ts")
           comment 'as USING' partitioned by (city)
           as select id, city, ts, upper(name) as name from old""",
        (everything, ["1|2|X|a/b", "2|1|Y|c"]),
        "INSERT INTO t VALUES (1, 1, 'late', 'a/b'), (2, 5, 'new', 'c'), (3, 1, 'z', 'd')",
        (everything, ["1|2|X|a/b", "2|5|new|c", "3|1|z|d"]),
        "INSERT OVERWRITE TABLE t PARTITION (city) VALUES (4, 1, 'p', 'd'), (4, 2, 'q', 'd')",
        "INSERT OVERWRITE TABLE t PARTITION (city = 'c') SELECT id, ts, name FROM t WHERE false",
        (everything, ["1|2|X|a/b", "4|2|q|d"]),
        ("INSERT INTO t VALUES (5, 1, 'kept out', 'd'), (NULL, 1, '', 'd')", "the key is NULL"),
        "SET hoodie.datasource.write.operation=delete",
        "INSERT INTO t SELECT * FROM t WHERE id = 1",
        (everything, ["4|2|q|d"]),
        "CREATE TABLE gone USING HUDI AS SELECT id FROM old",
        "TRUNCATE TABLE gone",
        ("SELECT count(*) FROM gone", ["0"]),
        "DROP TABLE gone",
    )
    assert apaches(tmp_path / "w/t") == [{"id": 4, "ts": 2, "name": "q", "city": "d"}]
    assert (tmp_path / "w/t/city=a%2Fb").is_dir()
    assert not (tmp_path / "w/gone").exists()


def test_inserts_into_an_aggregating_table_combine_with_its_rows(hive):
    hive(
        """CREATE TABLE t (id INT, ts INT, paid DECIMAL(9, 2), visits INT, note STRING) USING HUDI
           TBLPROPERTIES (primaryKey = 'id', preCombineField = 'ts',
             'hoodie.merge-engine' = 'aggregate', 'fields.paid.aggregate-function' = 'sum',
             'fields.visits.aggregate-function' = 'count')""",
        "INSERT INTO t VALUES (1, 1, 1.5, 7, 'first'), (1, 2, 2, 7, NULL), (2, 1, 1, NULL, 'x')",
        "INSERT INTO t VALUES (1, 3, 10, 7, NULL)",
        ("SELECT * FROM t ORDER BY id", ["1|3|13.50|3|first", "2|1|1.00|0|x"]),
        ("INSERT OVERWRITE TABLE t SELECT * FROM t", "TRUNCATE"),
    )


def test_a_table_that_exists_is_read_in_each_way_and_outlives_its_name(hive, tmp_path):
    table, seen = tmp_path / "lake", datetime.datetime(2024, 1, 2, 3, 4, 5)
    rows = {"p": ["a", "a"], "Id": [1, 2], "ts": [1, 1], "seen": [seen, None]}
    first = write_rows(table, rows, KEYED | {"type": "mor", PARTITION: "p"})["instant"]
    at = f"LOCATION '{table}'"
    hive(
        f"CREATE TABLE t USING HUDI {at}",
        f"""CREATE EXTERNAL TABLE t_ro (`_hoodie_record_key` STRING, ts BIGINT) STORED AS
            INPUTFORMAT 'org.apache.hudi.hadoop.HoodieParquetInputFormat'
            OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat' {at}""",
        "INSERT INTO t VALUES (2, 2, '2025-01-01 00:00:00', 'a')",
        ("SELECT * FROM t_ro ORDER BY ts, `_hoodie_record_key`", ["1|1", "2|1"]),
        (f"CREATE TABLE u (id STRING) USING HUDI {at}", "id is string in default.u, and bigint"),
        (f"CREATE TABLE u USING HUDI {at} OPTIONS (primaryKey 'ts')", "contradicts the table"),
        (f"CREATE TABLE u USING HUDI {at} AS SELECT 1 AS id", "needs an empty folder"),
    )
    write_rows(table, {"p": ["b"], "Id": [3], "ts": [1], "seen": [seen], "added": ["new"]})
    hive(
        ("SHOW COLUMNS FROM t", [f"{name:20}" for name in ["added", "id", "p", "seen", "ts"]]),
        f"SET hoodie.t.consume.commit={first}",
        ("SELECT * FROM t ORDER BY id", [f"1|1|{seen}|NULL|a", "2|1|NULL|NULL|a"]),
        "SET hoodie.t.consume.commit=",
        "SET hoodie.t.consume.mode=INCREMENTAL",
        f"SET hoodie.t.consume.start.timestamp={first}",
        ("SELECT * FROM t", "max.commits=-1"),
        "SET hoodie.t.consume.max.commits=-1",
        ("SELECT * FROM t ORDER BY id", ["2|2|2025-01-01 00:00:00|NULL|a", f"3|1|{seen}|new|b"]),
        "DROP TABLE t",
    )
    assert len(timeline(table)) == 3


def test_what_hudi_cannot_hold_is_refused_by_name(hive, tmp_path):
    keyed = "USING HUDI TBLPROPERTIES (primaryKey = 'id')"
    hive(
        (f"CREATE TABLE t (id INT, m MAP<INT, INT>) {keyed}", "column m is map<int,int>"),
        (f"CREATE TABLE t (n INT) {keyed}", "primaryKey names id"),
        (f"CREATE TABLE t {keyed}", "needs its columns"),
        (f"CREATE TABLE t (id INT) {keyed} PARTITIONED BY (p)", "partition column p is none"),
        (f"CREATE TABLE t (id INT) {keyed}\nCLUSTERED BY (id) INTO 2 BUCKETS", "line 6: "),
        ("CREATE TABLE t (id INT) USING HUDI TBLPROPERTIES (type = 'mow')", "not 'mow'"),
        (f"CREATE TABLE t {keyed}\n\nAS SELECT absent AS id", "line 10: "),
        (
            f"CREATE TABLE t {keyed} AS SELECT 1 id, TIMESTAMP '2024-01-01 00:00:00.0000001' seen",
            "column seen has nanoseconds",
        ),
        ("SHOW TABLES", []),
    )
    assert not (tmp_path / "w/t").exists()
