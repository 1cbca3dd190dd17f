"""`ferry hive` as a command: scripts, variables, functions, failures and the shell."""

import re
import shutil
import signal
import subprocess
import zipfile

import pytest

from sql_engines import SQL, Engine, SqlError
from terminal import Terminal

TESTING = "dev.ferry.testing.hive."
UDF = "org.apache.hadoop.hive.ql.udf."
ROWS = "(SELECT posexplode(split(space({} - 1), ' ')) AS (i, blank)) t"
ENDLESS = "SELECT reflect('java.lang.Thread', 'sleep', 600000L);"


@pytest.fixture(autouse=True)
def quick_jvm(monkeypatch):
    monkeypatch.setenv("FERRY_JVM_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.fixture
def command(ferry_path, tmp_path):
    return [ferry_path, "hive", "--warehouse", tmp_path / "warehouse"]


@pytest.fixture
def hive(cli, command):
    return lambda *arguments, **options: cli(*command[1:], *arguments, **options)


@pytest.fixture
def jar(jars):
    return jars / "hive-testing.jar"


def failures(done):
    found = re.findall(r"^FAILED: (?:\S+, )?line (\d+): (.*)", done.stderr, re.MULTILINE)
    return {int(line): message for line, message in found}


def test_variables_settings_and_the_order_of_input(hive, tmp_path):
    (tmp_path / "first.hql").write_text("SET hivevar:b=${a}2; CREATE DATABASE shop; USE shop")
    (tmp_path / "inner.hql").write_text("SELECT 'inner', current_database();")
    script = """
        SELECT '${a}', '${hivevar:b}', '${hiveconf:c}', '${d}', '${env:OUTER}', '${unset}';
        SET e=x=y ; SET e; SET hivevar:b; SET nothing;
        SET hive.from.another.release=1; SET hive.from.another.release;
        SOURCE ${hiveconf:c}.hql;
        SET hive.cli.print.header=true; SELECT 1 AS one, NULL;
        RESET; SELECT 2;
        quit; SELECT 'too late'"""
    flags = ["--hivevar", "a=1", "-hiveconf", "c=inner", "-d", "d=4", "-i", "first.hql"]
    done = hive(*flags, "-e", script, env={"OUTER": "5"})
    assert done.stdout.splitlines() == [
        "1\t12\tinner\t4\t5\t${unset}",
        "e=x=y",
        "hivevar:b=12",
        "nothing is undefined",
        "hive.from.another.release=1",
        "inner\tshop",
        "one\t_c1",
        "1\tNULL",
        "2",
    ]
    assert "no setting hive.from.another.release" in done.stderr
    assert re.search(r"^OK\nTime taken: [\d.]+ seconds, Fetched: 1 row", done.stderr, re.MULTILINE)


def test_a_script_as_editors_save_it(hive, tmp_path):
    script = (
        "-- it's a comment; with a semicolon\n"
        "SELECT 'a;b', \"--\", 'it\\'s', 'x\\;y' -- another; one\n"
        ", /* a; block's */ `a;b`\u00a0FROM (SELECT 'é' AS `a;b`) t;;\n"
        "SET hivevar:glob=/data/*;\n"
        "SET hivevar:owner=o'brien;\n"
        'SELECT "${glob}", "${owner}", length(\'\n\');\n'
        "SELECT\n  missing\n"
    )
    for name, ending, start in [("lf", "\n", ""), ("crlf", "\r\n", "\ufeff"), ("cr", "\r", "")]:
        (tmp_path / name).write_bytes((start + script.replace("\n", ending)).encode())
    (tmp_path / "latin").write_bytes("-- é\nSELECT 1;\nSELECT 'é';".encode("latin-1"))
    (tmp_path / "wide").write_bytes("SELECT 1;".encode("utf-16"))
    sources = "".join(f"SOURCE {name};" for name in ("lf", "crlf", "cr", "latin", "wide"))
    done = hive("-S", "--keep-going", input=sources, status=None)
    assert done.stdout == "a;b\t--\tit's\tx;y\té\n/data/*\to'brien\t1\n" * 3 + "1\n"
    assert re.findall(r"FAILED: (\w+), line (\d+)", done.stderr) == [
        ("lf", "9"),
        ("crlf", "9"),
        ("cr", "9"),
        ("latin", "3"),
    ]
    assert done.stderr.count("UTF-8") == 2
    assert done.returncode != 0


REFUSED = [
    ("SELECT TRANSFORM(1) USING 'cat'", "TRANSFORM"),
    ("START TRANSACTION", "support START TRANSACTION"),
    ("DELETE FROM t WHERE a = 1", "support DELETE"),
    ("UPDATE t SET a = 1", "support UPDATE"),
    ("GRANT SELECT ON TABLE t TO USER u", "support GRANT"),
    ("SET ROLE admin", "support SET ROLE"),
    ("EXPLAIN SELECT 1", "support EXPLAIN"),
    ("dfs -ls /*", "support DFS"),
    ("!ls", "support shell commands"),
    ("SET hive.exec.max.dynamic.partitions=many", "expects INT"),
    ("SET env:A=1", "can not be set"),
    ("ADD JAR absent.jar", "absent.jar does not exist"),
    ("ADD JAR script.hql", "is not a jar"),
    ("ADD THING x", "JAR, FILE or ARCHIVE"),
    ("SOURCE absent.hql", "absent.hql"),
    ("CREATE TEMPORARY FUNCTION f AS 'no.Such'", "no class no.Such"),
    ("CREATE TEMPORARY FUNCTION f AS 'java.lang.String'", "no UDF"),
    ("CREATE TEMPORARY MACRO m(a INT) b + 1", "Expected columns"),
    ("DROP FUNCTION abs", "native function"),
    ("SELECT no_such(1)", "no_such"),
    ("SELECT 1 WHERE 1 = ${absent}", "${absent} is not set"),
    ("SELECT 1 WHERE 1 =", "ParseException"),
    (f"CREATE FUNCTION absent.f AS '{UDF}UDFAscii'", "Database does not exist: absent"),
    ("SELECT 'never closed", "ParseException"),
]


def test_each_failure_has_its_name_and_line(hive, tmp_path):
    (tmp_path / "script.hql").write_text(";\n".join(statement for statement, _ in REFUSED))
    done = hive("-S", "--keep-going", "-f", "script.hql", status=None)
    said = failures(done)
    assert [(n, said.get(n)) for n, (_, part) in enumerate(REFUSED, 1) if part not in said[n]] == []
    assert (done.stdout, "\tat " in done.stderr) == ("", False)
    assert done.returncode != 0


@pytest.mark.parametrize(
    ("script", "status", "printed"),
    [
        # The low byte of Hive's errors 40000 and 10004, and then its status for a failed task.
        ("SELEC 1; SELECT 2", 64, ""),
        ("SELECT 1; SELECT absent; SELECT 2", 20, "1\n"),
        (f"SELECT assert_true(i < 1) FROM {ROWS.format(2)}", 2, ""),
        ("SET hive.cli.errors.ignore=true; SELEC 1; SELECT 2", 0, "2\n"),
    ],
)
def test_the_exit_status_is_hives(hive, script, status, printed):
    assert hive("-S", "-e", script, status=status).stdout == printed


def test_wrong_usage(hive, tmp_path):
    assert "not both" in hive("-e", "SELECT 1", "-f", "a", status=2).stderr
    assert "2.3, 3.1 or 4.0" in hive("--hive-version", "5", status=2).stderr
    assert "KEY=VALUE" in hive("--hivevar", "a", status=2).stderr
    assert "from 512" in hive("--memory-mib", "10", status=2).stderr
    assert "cannot read absent.hql" in hive("-f", "absent.hql", status=3).stderr
    (tmp_path / "loop.hql").write_text("SOURCE loop.hql;")
    assert "name itself" in hive("-f", "loop.hql", status=1).stderr


@pytest.mark.parametrize("line", ["2.3", "3.1", "4.0"])
def test_functions_macros_and_resources(hive, jar, tmp_path, line):
    (tmp_path / "codes.txt").write_text("abc")
    with zipfile.ZipFile(tmp_path / "later.jar", "w") as later:
        later.writestr("required.txt", "def")
    script = f"""
        ADD JAR {jar};
        CREATE TEMPORARY FUNCTION f AS '{UDF}UDFAscii';
        CREATE TEMPORARY FUNCTION f AS '{TESTING}Mappers$Setting';
        CREATE TEMPORARY FUNCTION cached AS '{TESTING}Mappers$ReadsCache';
        CREATE TEMPORARY FUNCTION total AS '{TESTING}Reducers$Exact';
        CREATE TEMPORARY FUNCTION needs AS '{TESTING}Mappers$Requires';
        CREATE TEMPORARY MACRO twice(x INT) x * 2;
        CREATE TEMPORARY MACRO seven() 7;
        ADD FILE file://{tmp_path}/codes.txt;
        SET my.key=mine;
        SELECT f('my.key'), cached(), twice(seven()), in_file('abc', './codes.txt');
        SELECT total(CAST(twice(i) AS BIGINT)) FROM {ROWS.format(4)};
        SELECT needs('{tmp_path}/codes.txt', '{tmp_path}/later.jar');
        LIST FILES; DELETE FILE; LIST FILES; LIST JARS;
        DROP TEMPORARY MACRO twice; DROP TEMPORARY FUNCTION IF EXISTS absent;
        DROP TEMPORARY FUNCTION total;
        SHOW FUNCTIONS LIKE 'twice|seven|total|cached';
        DESCRIBE FUNCTION EXTENDED f; DESCRIBE FUNCTION pi; DESCRIBE FUNCTION twice;
        SELECT version();"""
    *printed, version = hive("-S", "--hive-version", line, "-e", script).stdout.splitlines()
    assert printed == [
        "mine\tabcabc\t14\ttrue",
        "12",
        "abcdef",
        f"{tmp_path}/codes.txt",
        str(jar),
        "cached",
        "seven",
        "There is no documentation for function 'f'",
        f"Function class:{TESTING}Mappers$Setting",
        "Function type:TEMPORARY",
        "pi() - returns pi ",
        "Function 'twice' does not exist.",
    ]
    assert version.startswith(line)


def test_permanent_functions_outlive_their_jars_and_are_shared_with_sql(hive, cli, jars, tmp_path):
    copy = shutil.copy(jars / "hive-examples.jar", tmp_path / "it's.jar").name.replace("'", "\\'")
    catalog = ["--catalog", "functions.db"]
    hive(
        *catalog,
        "-e",
        f"CREATE DATABASE d; CREATE FUNCTION d.hide AS 'com.example.MaskEmail' USING JAR '{copy}';"
        "CREATE VIEW v AS SELECT d.hide('ann@example.com') AS masked",
    )
    (tmp_path / "it's.jar").unlink()
    from_sql = f"""
        CREATE FUNCTION total AS '{TESTING}Reducers$Exact' USING JAR '{jars}/hive-testing.jar';
        CREATE FUNCTION plain AS '{SQL}Add' USING JAR '{jars}/testing.jar';
        CREATE FUNCTION tuned AS '{UDF}UDFAscii' PROPERTIES ('some.key'='1');
        SELECT d.hide('bob@example.com') AS masked"""
    assert "b***@" in cli("sql", *catalog, "-c", from_sql).stdout
    script = """SELECT * FROM v; SELECT total(2L); SHOW FUNCTIONS LIKE '*.hide|*.total';
        SELECT plain(1, 2);
        SELECT tuned('a');
        CREATE FUNCTION total AS 'com.example.MaskEmail';
        USE d; SELECT hide('cy@example.com'); DROP FUNCTION hide;
        SELECT hide('a');"""
    done = hive(*catalog, "-S", "--keep-going", "-e", script, status=None)
    assert done.stdout.split() == [
        "a***@example.com",
        "2",
        "d.hide",
        "default.total",
        "c***@example.com",
    ]
    said = failures(done)
    assert list(said) == [2, 3, 4, 6]
    assert "ferry sql" in said[2] and "some.key" in said[3] and "already exists" in said[4]


def test_a_table_function_gives_the_same_rows_on_many_instances_as_on_one(hive, jar):
    texts = f"SELECT i, if(i % 3 = 0, NULL, concat(i % 2, ' x')) AS s FROM {ROWS.format(6000)}"
    query = f"""SELECT w, count(*), sum(i) FROM ({texts}) t LATERAL VIEW OUTER words(s) v AS w
        GROUP BY w ORDER BY w;"""
    create = f"CREATE TEMPORARY FUNCTION words AS '{TESTING}Words' USING JAR '{jar}';"
    done = hive("-S", "-e", f"{create} {query} SET ferry.hive.native=false; {query}")
    groups = {"NULL": range(0, 6000, 3), "x": [i for i in range(6000) if i % 3]}
    groups |= {str(rest): [i for i in groups["x"] if i % 2 == rest] for rest in (0, 1)}
    expected = [f"{w}\t{len(groups[w])}\t{sum(groups[w])}" for w in ("NULL", "0", "1", "x")]
    assert done.stdout.splitlines() == expected * 2


def test_a_closed_pipe_is_no_failure_and_a_full_disk_is(command):
    command += ["-S", "-e", f"SELECT i FROM {ROWS.format(100_000)}; {ENDLESS}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=60)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_ctrl_c_ends_a_script(command):
    command += ["-S", "--keep-going", "-e", f"SELECT 1; {ENDLESS} SELECT 2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"1\n"
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out) == (130, b"") and b"interrupted" in err


def test_the_shell_shows_progress_and_survives_ctrl_c(command, tmp_path):
    with Terminal(command, home=tmp_path) as shell:
        shell.expect("", "hive> ")
        shell.expect("SET hivevar:n=101; SELECT 6 *\n", "    > ")
        shell.expect("7 * ${n};\n", "4242", "hive> ")
        shell.expect("SELEC 1;\n", "FAILED", "hive> ")
        shell.expect(ENDLESS + "\n", "running")
        shell.process.send_signal(signal.SIGINT)
        shell.expect("", "interrupted", "hive> ")
        shell.expect("SELECT 77 * ${n};\n", "7777", "hive> ")
        shell.expect("exit;\n")
        assert shell.process.wait(30) == 0
    assert "77" in (tmp_path / ".ferry_hive_history").read_text()


def test_a_grouping_larger_than_the_memory_limit_spills(hive):
    # 300 MB of keys, of which DuckDB may hold 128 MiB.
    keys = f"SELECT DISTINCT concat(i % 300000, space(1000)) AS s FROM {ROWS.format(350_000)}"
    script = f"SELECT count(*) FROM ({keys}) k"
    assert hive("-S", "--memory-mib", 512, "-e", script).stdout == "300000\n"


def test_groups_that_would_fill_the_heap_are_sorted_instead(hive):
    # 200 MB of states, and a heap of 102 MiB.
    lists = f"SELECT collect_list(concat(i, space(500))) l FROM {ROWS.format(400_000)} GROUP BY i"
    script = f"SET hive.cli.print.header=true; SELECT sum(size(l)) AS n FROM ({lists}) k"
    done = hive("--memory-mib", 512, "-e", script)
    assert done.stdout == "n\n400000\n"
    assert "starts again" in done.stderr


def test_a_full_heap_is_named(hive):
    script = f"SELECT size(collect_list(concat(i, space(10000)))) FROM {ROWS.format(50_000)}"
    done = hive("-S", "--memory-mib", 512, "-e", script, status=None)
    assert done.returncode != 0
    # The limit on states is measured now and then, so the heap may fill first.
    assert any(limit in failures(done)[1] for limit in ["Java heap", "max_state_memory"])


def test_ferry_sql_points_here(dist, testing_jar):
    db = Engine("ferry sql", dist, testing_jar)
    marked = [
        "SELECT x FROM t LATERAL VIEW explode(a) e AS x",
        "CREATE EXTERNAL TABLE t (a INT)",
        "CREATE TABLE t (a array<int>)",
        "INSERT OVERWRITE TABLE t SELECT 1",
        "SELECT 1 AS a DISTRIBUTE BY a",
        "SELECT 'a' RLIKE 'b'",
        "SELECT array(1, 2)",
        "SELECT get_json_object('{}', '$')",
        "SELECT map('a', 1)",
        "SET hivevar:a=1",
    ]
    for statement in [*marked, "SELEC 1", "SELECT no_such(1)", "SELECT 'RLIKE' + size"]:
        with pytest.raises(SqlError) as failure:
            db.run(statement)
        assert ("`ferry hive`" in str(failure.value)) == (statement in marked), failure.value
    db.close()
