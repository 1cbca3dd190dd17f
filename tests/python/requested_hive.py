"""Tests beside a real Hive, which take minutes: `./build.sh test hive`."""

import subprocess
import sys
from pathlib import Path

import pytest

import hiveql_cases
from hiveql_cases import rows_of
from hiveql_runs import answers_of
from real_hive import VERSIONS, RealHive, functions_jar, real_hive

STORAGES = {
    "text": "STORED AS TEXTFILE",
    "delimited": "ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' ESCAPED BY '\\\\'",
    "sequence": "STORED AS SEQUENCEFILE",
    "orc": "STORED AS ORC",
    "parquet": "STORED AS PARQUET",
    "avro": "STORED AS AVRO",
}
# By table: its columns, any partitions, and the query that fills it.
TABLES = {
    "kinds": (
        """n INT, bo BOOLEAN, ti TINYINT, si SMALLINT, i INT, bi BIGINT, f FLOAT, d DOUBLE,
        de DECIMAL(9,3), wide DECIMAL(38,10), s STRING, c CHAR(4), v VARCHAR(4), da DATE,
        ts TIMESTAMP, bin BINARY""",
        "",
        "SELECT * FROM kinds",
    ),
    "decimals": (
        "a DECIMAL(1,0), b DECIMAL(4,2), c DECIMAL(12,3), d DECIMAL(18,0), e DECIMAL(19,4)",
        "",
        "SELECT de, -de, de, i, -i FROM kinds",
    ),
    "nested": (
        """n INT, a ARRAY<INT>, m MAP<STRING,INT>, st STRUCT<x:INT,y:STRING>,
        people ARRAY<STRUCT<who:STRING,age:INT>>, grid ARRAY<ARRAY<INT>>""",
        "",
        "SELECT * FROM nested WHERE n IN (1, 4, 5, 6)",
    ),
    "inner": (
        "s STRUCT<ts:TIMESTAMP,de:DECIMAL(9,3),da:DATE>, a ARRAY<TIMESTAMP>",
        "",
        "SELECT named_struct('ts', ts, 'de', de, 'da', da), array(ts) FROM kinds WHERE n IN (1, 6)",
    ),
    "parts": (
        "id INT",
        "dept INT, name STRING, hired DATE",
        "SELECT id, dept, concat(if(id = 5, 'Eva', name), ' a/b=c:%'), hired FROM emp",
    ),
}
CHOICES = [(table, storage) for table in TABLES for storage in STORAGES]


def opening(table: str, storage: str, writer: str, folder: Path) -> str:
    columns, partitions, _ = TABLES[table]
    name = f"{writer}_{table}_{storage}"
    parts = f"PARTITIONED BY ({partitions})" if partitions else ""
    create = f"CREATE EXTERNAL TABLE {name} ({columns}) {parts} {STORAGES[storage]}"
    return f"{create} LOCATION '{folder / name}';"


def writing(table: str, storage: str, writer: str, folder: Path) -> str:
    _, partitions, query = TABLES[table]
    names = ", ".join(column.split()[0] for column in partitions.split(",") if column)
    target = f"{writer}_{table}_{storage}" + (f" PARTITION ({names})" if names else "")
    return f"{opening(table, storage, writer, folder)} INSERT OVERWRITE TABLE {target} {query};"


def finding(table: str, storage: str, writer: str, folder: Path) -> str:
    repair = f"MSCK REPAIR TABLE {writer}_{table}_{storage};" if TABLES[table][1] else ""
    return opening(table, storage, writer, folder) + repair


def reading(table: str, storage: str, writer: str) -> str:
    return f"SELECT * FROM {writer}_{table}_{storage};"


def rows_from(hive: RealHive, script: str) -> list[str]:
    answer = hive.run(script)
    return [answer["error"]] if "error" in answer else sorted(rows_of(answer["output"]))


@pytest.fixture(scope="module")
def exchanged(ferry_path, tmp_path_factory):
    """By table and storage, the rows that each reader finds in each writer's files."""
    folder = tmp_path_factory.mktemp("exchange")
    setup = hiveql_cases.setup(folder, functions_jar(folder))
    with real_hive() as hive:
        assert rows_from(hive, setup) == []
        for choice in CHOICES:
            assert rows_from(hive, writing(*choice, "hive", folder)) == [], choice
        scripts = [
            script
            for choice in CHOICES
            for script in [
                writing(*choice, "ferry", folder),
                finding(*choice, "hive", folder),
                reading(*choice, "hive"),
            ]
        ]
        answers = answers_of(ferry_path, setup, scripts)
        assert [answer.error for answer in answers if answer.error] == []
        # Otherwise MSCK refuses escaped names, even of the folders that Hive wrote.
        hive.run("SET hive.msck.path.validation=ignore;")
        found = {}
        for choice, answer in zip(CHOICES, answers[2::3], strict=True):
            started = hive.run(finding(*choice, "ferry", folder))
            assert "error" not in started, choice
            found[choice] = {
                "Hive reads Hive's": rows_from(hive, reading(*choice, "hive")),
                "Hive reads ferry's": rows_from(hive, reading(*choice, "ferry")),
                "ferry reads Hive's": sorted(answer.rows),
            }
    return found


@pytest.mark.parametrize("reading", ["Hive reads ferry's", "ferry reads Hive's"])
@pytest.mark.parametrize(("table", "storage"), CHOICES)
def test_each_reads_what_the_other_wrote(exchanged, table, storage, reading):
    rows = exchanged[table, storage]
    assert len(rows["Hive reads Hive's"]) > 1
    assert rows[reading] == rows["Hive reads Hive's"]


@pytest.mark.timeout(900)
@pytest.mark.parametrize("line", VERSIONS)
def test_hive_still_gives_what_was_recorded(line):
    recorder = Path(__file__).with_name("record_hive.py")
    subprocess.run([sys.executable, recorder, "--check", "--line", line], check=True)
