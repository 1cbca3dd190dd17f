"""The same HiveQL over the same files, in `ferry hive` and in Spark with Hive support.

Both have all the cores. Usage: hiveql.py [cold] [text] [Parquet]; without any, all three.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from records import FERRY, JARS, QUICK, Record, race

ROWS = 100_000 if QUICK else 10_000_000
CUSTOMERS = ROWS // 100
MEMORY_MIB = 1024
COLD_ROUNDS = 1 if QUICK else 3
FORMATS = {"text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", "Parquet": "STORED AS PARQUET"}
SPARK_SETTINGS = {
    "spark.master": "local[*]",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.sql.shuffle.partitions": str(os.cpu_count()),
}
FUNCTION = [
    f"ADD JAR {JARS / 'hive-testing.jar'}",
    "CREATE TEMPORARY FUNCTION total AS 'dev.ferry.testing.hive.Total'",
    "CREATE TEMPORARY FUNCTION words AS 'dev.ferry.testing.hive.Words'",
]
# Each gives one number, which both engines must agree on.
QUERIES = {
    "filter": """SELECT count(*) FROM orders_{0}
        WHERE upper(substr(email, 5, 1)) = '7' OR instr(concat(email, tags), '99@') > 0""",
    "lateral view": """SELECT sum(n * length(tag)) FROM (
        SELECT tag, count(*) AS n FROM orders_{0} LATERAL VIEW explode(split(tags, ' ')) t AS tag
        GROUP BY tag) g""",
    "user's lateral view": """SELECT sum(n * length(tag)) FROM (
        SELECT tag, count(*) AS n FROM orders_{0} LATERAL VIEW words(tags) t AS tag
        GROUP BY tag) g""",
    "join": """SELECT sum(spent * length(region)) FROM (
        SELECT c.region, total(o.cents) AS spent
        FROM orders_{0} o JOIN customers_{0} c ON o.customer = c.id GROUP BY c.region) g""",
}
# Its groups do not fit in the limit.
SPILLING = (
    "SELECT count(*) FROM (SELECT email, tags, max(id) FROM orders_{0} GROUP BY email, tags) g"
)

Query = Callable[[str], str]


def write_tables(folder: Path, files: str, rows: int) -> list[str]:
    """Gives the statements that declare them."""
    tables = {
        "orders": (
            "id BIGINT, customer BIGINT, cents BIGINT, email STRING, tags STRING",
            f"""SELECT i AS id, (hash(i) % {CUSTOMERS})::BIGINT AS customer,
                  (hash(i, 1) % 10000)::BIGINT AS cents,
                  'user' || (100000000 + hash(i, 2) % 900000000) || '@example.com' AS email,
                  concat_ws(' ', 'a' || hash(i, 3) % 10, 'b' || hash(i, 4) % 100,
                            'c' || hash(i, 5) % 1000) AS tags
                FROM range({rows}) r(i)""",
        ),
        "customers": (
            "id BIGINT, region STRING",
            f"SELECT i AS id, 'region' || i % 50 AS region FROM range({min(rows, CUSTOMERS)}) r(i)",
        ),
    }
    options = "FORMAT csv, HEADER false" if files == "text" else "FORMAT parquet"
    declarations = []
    for name, (columns, select) in tables.items():
        location = folder / f"{name}_{files}"
        location.mkdir(parents=True)
        copy = f"COPY ({select}) TO '{location / 'part-0'}' ({options})"
        subprocess.run([FERRY, "sql", "-c", copy], check=True, stdout=subprocess.DEVNULL)
        declarations.append(
            f"CREATE EXTERNAL TABLE {location.name} ({columns}) {FORMATS[files]}"
            f" LOCATION '{location}'"
        )
    return declarations


def cold_start(folder: Path) -> None:
    """From starting the command in an empty folder to its end."""
    import pyspark

    script = folder / "ten.hql"
    statements = [*write_tables(folder / "ten", "text", 10), QUERIES["lateral view"].format("text")]
    script.write_text("".join(f"{each};\n" for each in statements))
    home = Path(pyspark.__file__).parent
    settings = [part for pair in SPARK_SETTINGS.items() for part in ("--conf", "=".join(pair))]
    commands: dict[str, list[str | Path]] = {
        "Spark": [home / "bin" / "spark-sql", *settings],
        "ferry": [FERRY, "hive", "--warehouse", "warehouse"],
    }
    samples: dict[str, list[float]] = {name: [] for name in commands}
    answers = set()
    for _ in range(COLD_ROUNDS):
        for name, command in commands.items():
            began = time.perf_counter()
            done = subprocess.run(
                [*command, "-S", "-f", script],
                cwd=tempfile.mkdtemp(dir=folder),
                env=os.environ | {"SPARK_HOME": str(home)},
                capture_output=True,
                text=True,
            )
            samples[name].append(time.perf_counter() - began)
            answers.add(done.stdout.strip().rpartition("\n")[2])
            if done.returncode != 0 or len(answers) > 1:
                sys.exit(f"{name} gave {answers}:\n{done.stderr}")
    for name, taken in samples.items():
        Record("HiveQL: cold start", 0, name, "s", taken).print()


def start_spark(set_up: list[str]) -> Query:
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.config(map=SPARK_SETTINGS | {"spark.driver.memory": "4g"})
    spark = builder.enableHiveSupport().getOrCreate()
    for statement in set_up:
        spark.sql(statement)
    return lambda sql: str(spark.sql(sql).collect()[0][0])


class Ferry:
    def __init__(self, set_up: list[str]) -> None:
        command = [FERRY, "hive", "-S", "--warehouse", "warehouse", f"--memory-mib={MEMORY_MIB}"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        print(*set_up, sep=";\n", end=";\n", file=self.process.stdin)

    def __call__(self, sql: str) -> str:
        print(f"{sql};", file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip() or sys.exit(f"ferry failed at {sql}")

    def end(self) -> float:
        """Gives its peak resident MiB."""
        self.process.stdin.close()
        return os.wait4(self.process.pid, 0)[2].ru_maxrss / 1024


def queries(folder: Path, formats: list[str]) -> None:
    """In sessions that are running already."""
    set_up = FUNCTION + [each for files in formats for each in write_tables(folder, files, ROWS)]
    ferry, spark = Ferry(set_up), start_spark(set_up)
    for files in formats:
        for work, query in QUERIES.items():
            sql = query.format(files)
            both = {"Spark": partial(spark, sql), "ferry": partial(ferry, sql)}
            race(f"HiveQL: {work}, {files}", 0, ROWS, both, rounds=3, warm_up=1)
    if int(ferry(SPILLING.format(formats[-1]))) < ROWS * 0.99:
        sys.exit("the query that spills has lost groups")
    Record("HiveQL: memory", 0, "ferry", "MiB", [ferry.end()]).print()
    Record("HiveQL: memory", 0, "its limit", "MiB", [MEMORY_MIB]).print()


if __name__ == "__main__":
    parts = [each for each in sys.argv[1:] if each != "--quick"] or ["cold", *FORMATS]
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    # Spark leaves its metastore in the working folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.chdir(scratch)
        if "cold" in parts:
            cold_start(Path(scratch))
        if chosen := [each for each in FORMATS if each in parts]:
            queries(Path(scratch), chosen)
