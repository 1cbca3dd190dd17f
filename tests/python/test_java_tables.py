"""ferry_scan and ferry_rows, through which Hive's and Hudi's tables are read and written."""

SOURCES = "dev.ferry.testing.hive.TableSources"
NUMBERS = "ferry_scan('numbers', '20000', 7)"


def positions(query, spec="x"):
    return "ferry_rows('positions', '{}', '{}')".format(spec, query.replace("'", "''"))


def run(cli, jars, statements, status=0):
    set_up = f"""ADD JAR {jars / "hive-testing.jar"};
        CREATE TEMPORARY FUNCTION numbers AS '{SOURCES}$Numbers';
        CREATE TEMPORARY FUNCTION positions AS '{SOURCES}$Positions';"""
    script = set_up + ";".join(statements)
    return cli("sql", "--format", "csv", "--keep-going", "-c", script, status=status)


def test_rows_keep_their_order_and_failures_their_cause(cli, jars):
    inner = positions(f"SELECT n FROM {NUMBERS}")
    nested = positions(f"SELECT pos FROM {inner}")
    cases = {
        f"SELECT count(*), sum(n) FROM {NUMBERS}": "140000,9799930000",
        f"SELECT width, word FROM {NUMBERS} LIMIT 1 OFFSET 50000": "2,the number 50000",
        f"FROM {NUMBERS} LIMIT 1": "0,the number 0,3",
        "SELECT count(*) FROM ferry_scan('numbers', '5', 0)": "0",
        "SELECT count(*) FROM ferry_scan('numbers', '0', 3)": "0",
        f"SELECT count(*) FILTER (n = pos), max(pos) FROM {inner}": "140000,140000",
        f"SELECT count(*) FILTER (n = pos), max(pos) FROM {nested}": "140001,140001",
        f"SELECT count(*) FROM {inner} a JOIN {inner} b USING (n, pos)": "140001",
        f"FROM {positions('SELECT 1 WHERE false')}": "-1,0",
        f"FROM {positions('FROM range(1000000000000)', 'early')} LIMIT 1": "0,0",
    }
    unreadable = "SELECT sum(n) FROM ferry_scan('numbers', '1', 100)"
    failures = [
        f"SELECT count(*) FROM {positions(unreadable)}",
        f"FROM {positions('SELECT absent')}",
        "FROM ferry_scan('ferry_sum', '', 1)",
    ]
    done = run(cli, jars, ["SET threads = 4", *cases, *failures, "SET threads = 1", *cases], 1)
    assert done.stdout.splitlines()[1::2] == [*cases.values()] * 2
    assert done.stderr.count("closed early") == 2
    (unreadable, *_) = [line for line in done.stderr.splitlines() if "99 is unreadable" in line]
    assert "row 0" not in unreadable
    assert "TableSources$Numbers.process" in done.stderr
    assert '"absent"' in done.stderr
    assert "ferry_sum" in done.stderr
