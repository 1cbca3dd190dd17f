"""`ferry sql`: scripts, formats, the shell, and what only it can do."""

import json
import signal
import subprocess
import time

import pytest

from sql_engines import SQL, Engine, SqlError
from terminal import Terminal


@pytest.fixture(scope="module")
def db(dist, testing_jar):
    engine = Engine("ferry sql", dist, testing_jar)
    yield engine
    engine.close()


def test_the_tour_runs(cli, root, examples_jar):
    tour = (root / "examples/sql/tour.sql").read_text()
    tour = tour.replace("build/release/jars/examples.jar", f"'{examples_jar}'")
    lines = cli("sql", "--format", "csv", input=tour, cwd=root).stdout.splitlines()
    assert {"Queens,77.0,25.0", "1,ferry", "2,", "5.0", "tip_percent,5"} <= set(lines)


def test_formats(cli):
    query = (
        "SELECT 1 AS a, NULL AS a, '' AS \"b,\", 'x\"' || chr(10) AS c, [{n: 1.5, t: true}] AS d,"
        " ['NaN'::DOUBLE, '-inf'] AS e, 123456789012345678901234567890 AS f, 'NaN I' AS g"
    )
    assert cli("sql", "--format", "csv", "-c", query).stdout == (
        'a,a,"b,",c,d,e,f,g\n'
        '1,,"","x""\n","[{\'n\': 1.5, \'t\': true}]","[nan, -inf]",'
        "123456789012345678901234567890,NaN I\n"
    )
    assert json.loads(cli("sql", "--format", "jsonl", "-c", query).stdout) == {
        "a": 1,
        "a_1": None,
        "b,": "",
        "c": 'x"\n',
        "d": [{"n": 1.5, "t": True}],
        "e": ["NaN", "-Infinity"],
        "f": 123456789012345678901234567890,
        "g": "NaN I",
    }
    table = cli("sql", "-c", "SELECT i, repeat('é', i) FROM range(300) t(i)").stdout
    assert "é" * 299 in table
    assert len({len(line) for line in table.splitlines() if "é" in line}) == 1


def test_a_script_is_split_only_between_statements(cli, tmp_path):
    script = (
        "\ufeff# a comment; it's one\r\nSELECT 'a;b' AS \"c;\" -- d;\r\n;;\r\n"
        "/* e; /* f; */ */ CREATE TABLE t AS SELECT $x$g;$$h$x$ AS `i;`;\r\n"
        "CREATE FUNCTION m(a) AS a || E'\\';';\nSELECT m(`i;`) AS j FROM t; DROP FUNCTION m;\n"
        "PIVOT (VALUES (1, 'k')) v(n, c) ON c USING sum(n) -- the end"
    )
    (tmp_path / "s.sql").write_bytes(script.encode())
    assert cli("sql", "--format", "csv", "s.sql").stdout == "c;\na;b\nj\ng;$$h';\nk\n1\n"


@pytest.mark.parametrize("space", [" ", "\u00a0"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_line_end_ends_a_comment_and_counts_as_one_line(cli, tmp_path, line_end, space):
    lines = [
        "-- first",
        "# second",
        "CREATE TEMPORARY FUNCTION h(DOUBLE, DOUBLE) RETURNS DOUBLE -- third",
        " PROPERTIES ('type'='NATIVE', 'file'='libm.so.6', 'symbol'='hypot');",
        "SELECT h(3, 4) AS side -- fifth",
        ";",
        "SELECT nothing",
    ]
    (tmp_path / "s.sql").write_bytes(line_end.join(lines).replace(" ", space).encode())
    done = cli("sql", "--format", "csv", "s.sql", status=1)
    assert done.stdout == "side\n5.0\n"
    assert "s.sql:7: Binder Error" in done.stderr


def test_a_failure_gives_its_line_and_stops_the_script(cli):
    script = "SELECT 1 a;\n\nSELECT nothing;\nSELECT 2 a; CREATE FUNCTION f AS;\nSELECT 3 a"
    stopped = cli("sql", "--format", "csv", input=script, status=1)
    assert stopped.stdout == "a\n1\n"
    assert "stdin:3: Binder Error" in stopped.stderr
    gone_on = cli("sql", "--format", "csv", "--keep-going", "--timer", input=script, status=1)
    assert gone_on.stdout == "a\n1\na\n2\na\n3\n"
    assert "line 4, column 33: expected a class name" in gone_on.stderr
    assert gone_on.stderr.count("Time: ") == 5


def test_wrong_usage_and_unreadable_input(cli, tmp_path):
    assert "jsonl" in cli("sql", "--format", "xml", status=2).stderr
    assert "not both" in cli("sql", "-c", "SELECT 1", "s.sql", status=2).stderr
    assert "s.sql" in cli("sql", "s.sql", status=1).stderr
    (tmp_path / "wide.sql").write_text("SELECT 1;", encoding="utf-16")
    assert "UTF-8" in cli("sql", "wide.sql", status=1).stderr
    endless = "SELECT '" + "x;\n" * (6 << 20)
    assert "limit of 16 MiB" in cli("sql", input=endless, status=1).stderr


def test_a_closed_pipe_is_no_failure_and_a_full_disk_is(ferry_path):
    command = [ferry_path, "sql", "--format", "csv", "-c", "FROM range(10000000000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert process.wait(30) == 0
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=30)
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_without_a_signature_each_call_has_its_own_types(db):
    db.create("echo", "Echo")
    db.create("tag", "Tag")
    db.run("CREATE VIEW v AS SELECT echo([tag(i, 'v')]) AS a FROM range(1) t(i)")
    db.run("CREATE TABLE kept (a TEXT[], b TEXT, c TEXT, d TEXT)")
    db.run(
        "INSERT INTO kept WITH c AS (SELECT echo(1.50) AS n, * FROM v)"
        " SELECT a, typeof(n), tag(1, DATE '2020-01-02'), tag(echo(2), 0.5) FROM c"
    )
    assert db.run("FROM kept") == [(["v0"], "DECIMAL(3,2)", "2020-01-021", "0.52")]
    with pytest.raises(SqlError, match=r"echo, argument 1: the type BIT"):
        db.run("SELECT echo('1'::BIT)")


def test_literals_and_columns_are_cast_to_fit(db):
    db.create("half", "Methods#half")
    db.create("declared(BIGINT, BIGINT) RETURNS BIGINT", "Add")
    assert db.run("SELECT half(0.5), half('3'), declared('1', i::TINYINT) FROM range(2) t(i)") == [
        (0.25, 1.5, 1),
        (0.25, 1.5, 2),
    ]
    with pytest.raises(SqlError, match=r"(?s)does not take \(DECIMAL.*declared\(BIGINT, BIGINT\)"):
        db.run("SELECT declared(1.5, 1)")
    with pytest.raises(SqlError, match=r"declared, argument 1: .*'one'"):
        db.run("SELECT declared('one', 1) WHERE false")


def test_a_prepared_statement_follows_its_parameters_and_replacements(db):
    db.create("changing", "Echo")
    db.run("PREPARE p AS SELECT changing($1), changing(7)")
    assert db.run("EXECUTE p('a')") + db.run("EXECUTE p([1])") == [("a", 7), ([1], 7)]
    db.run("PREPARE q AS SELECT changing(7), ferry_sum(i) FROM range(4) t(i)")
    assert db.run("EXECUTE q") == db.run("EXECUTE q") == [(7, 6)]
    db.create("changing", "Methods#two")
    assert db.run("EXECUTE q") == [(2, 6)]


def test_a_stateful_function_sees_its_rows_in_order(db):
    db.create("seq", "Sequence")
    db.run("CREATE TABLE big AS FROM range(500000) t(i)")
    db.run("CREATE VIEW numbered AS SELECT i, seq(i) AS a, seq(i) AS b FROM big")
    for _ in range(2):
        assert db.value("SELECT count(*) FILTER (a = i AND b = i) FROM numbered") == 500000
    assert db.value("SELECT current_setting('threads')") == 2
    db.run("DROP FUNCTION seq")


def test_a_built_in_name_is_never_resolved_silently(db):
    db.create("abs", "Methods#two")
    assert "abs means your function, not the built-in" in db.notices
    query = "SELECT abs(-5), \"ABS\" /* */ (-5), main.abs(-5), 'abs(1)' FROM range(1) AS abs(abs)"
    assert db.run(query) == [(2, 2, 5, "abs(1)")]
    db.create("abs", "Total")
    assert db.value("SELECT abs(DISTINCT i % 3) FILTER (i > 0) FROM range(9) t(i)") == 3
    db.run("DROP FUNCTION abs")
    assert db.value("SELECT abs(-5)") == 5
    db.create("mine", "Methods#two")
    db.run("CREATE MACRO mine(x) AS 9")
    assert db.value("SELECT mine(1)") == 2
    assert "mine means your function" in db.notices


def test_databases_in_names(db):
    db.create("one.f", "Methods#one")
    assert db.run("SELECT ONE.f(0), `one`.`f`(0), f(0)") == [(1, 1, 1)]
    db.create("two.f", "Methods#two")
    assert db.run("SELECT one.f(0), two.f(0)") == [(1, 2)]
    with pytest.raises(SqlError, match=r"one\.f or two\.f"):
        db.run("SELECT f(0)")
    db.create("default.f", "Methods#half")
    assert db.run("SELECT default.f(1), f(1)") == [(0.5, 0.5)]


def test_a_function_outlives_a_rollback(cli, testing_jar):
    script = (
        f"BEGIN; CREATE FUNCTION f AS '{SQL}Total' USING JAR '{testing_jar}'; SELECT f(3) AS n;"
        "SELECT f(-777); CREATE FUNCTION g AS 'ferry_max'; ROLLBACK; SELECT f(4) + g(1) AS n"
    )
    done = cli("sql", "--format", "csv", "--keep-going", "-c", script, status=1)
    assert done.stdout == "n\n3\nn\n5\n"
    assert done.stderr.count("ferry: ") == 1


def test_a_failure_while_closing_fails_the_statement(db):
    db.create("bad_close", "BadClose")
    with pytest.raises(SqlError, match="cannot close"):
        db.run("SELECT bad_close(1)")
    assert db.value("SELECT 1") == 1


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("LATERAL VIEW steps(d.n) s AS step, text", [(2, 0), (2, 1)]),
        ("lateral view outer steps(n) s as step, text", [(0, None), (2, 0), (2, 1)]),
        ("LATERAL VIEW OUTER explode(range(n)) s AS step", [(0, None), (2, 0), (2, 1)]),
    ],
)
def test_lateral_view_shows_a_query_that_works(db, view, expected):
    db.create("steps", "Count")
    with pytest.raises(SqlError, match="LATERAL VIEW") as refusal:
        db.run(f"SELECT d.n, s.step FROM (VALUES (0), (2)) AS d(n) {view} ORDER BY ALL")
    assert db.run(str(refusal.value).split("\n\n")[1]) == expected


def test_describe_shows_the_description(db):
    db.create("described", "Add")
    assert ("description", "Adds two numbers") in db.run("DESCRIBE FUNCTION described")
    extended = db.run("DESC FUNCTION EXTENDED described")
    assert ("details", "It wraps around on overflow.") in extended


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def spin(jar, marker):
    return (
        f"CREATE TEMPORARY FUNCTION spin AS '{SQL}Methods#spin' USING JAR '{jar}';"
        f"SELECT spin('{marker}');"
    )


def test_ctrl_c_ends_a_script_inside_java(ferry_path, testing_jar, tmp_path):
    script = spin(testing_jar, tmp_path / "started") + "SELECT 'after'"
    command = [ferry_path, "sql", "--keep-going", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for(tmp_path / "started")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=20)
    assert (process.returncode, out, err) == (1, b"", b"ferry: interrupted\n")


def test_the_shell_edits_remembers_and_survives_ctrl_c(ferry_path, testing_jar, tmp_path):
    with Terminal([ferry_path, "sql"], home=tmp_path) as terminal:
        shell, expect = terminal.process, terminal.expect
        expect("", "ferry> ")
        expect("ELECT 6 *\x01S\n", "...> ")
        expect("7 * 101;\n", "4242", "ferry> ")
        expect("\x1b[A\n", "4242", "ferry> ")
        expect(spin(testing_jar, tmp_path / "started") + "\n", "running")
        wait_for(tmp_path / "started")
        shell.send_signal(signal.SIGINT)
        expect("", "interrupted", "ferry> ")
        expect("SELECT 'abandoned\n", "...> ")
        time.sleep(0.2)
        shell.send_signal(signal.SIGINT)
        expect("", "ferry> ")
        expect("SELECT ferry_sum(7 * 1111);\n", "7777", "ferry> ")
        expect("SELECT length('s3://key:secret@b') * 101;\n", "1717", "ferry> ")
        expect(".quit\n")
        assert shell.wait(30) == 0
    history = (tmp_path / ".ferry_history").read_text()
    assert "1111" in history and "secret" not in history
