"""What `ferry sql` and the extension both promise. DuckDB's built-ins are the judge."""

import pytest

from sql_engines import RELEASES, SQL, Engine, SqlError


@pytest.fixture(scope="module", params=["ferry sql", *RELEASES])
def db(request, dist, testing_jar):
    engine = Engine(request.param, dist, testing_jar)
    engine.run(
        "CREATE TABLE t AS SELECT i, i % 1000 AS k, CASE WHEN i % 7 > 0 THEN i % 97 END AS x"
        " FROM range(160000) r(i)"
    )
    engine.create("plus", "Add")
    engine.create("total", "Total")
    engine.create("steps", "Count")
    engine.create("glue(VARCHAR, VARCHAR CONSTANT) RETURNS VARCHAR[]", "Glue")
    yield engine
    engine.close()


def assert_same(db, ours, theirs):
    [(our_rows, their_rows, only_ours)] = db.run(
        f"WITH a AS MATERIALIZED ({ours}), b AS MATERIALIZED ({theirs})"
        " SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM b),"
        " (SELECT min(d::TEXT) FROM (FROM a EXCEPT ALL FROM b) d)"
    )
    assert only_ours is None
    assert our_rows == their_rows > 0


def test_a_scalar_matches_the_built_in_under_filters_and_nulls(db):
    query = "SELECT i, {} FROM t WHERE i % 3 = 0"
    assert_same(db, query.format("plus(plus(i, 1), x)"), query.format("i + 1 + x"))
    assert db.run("SELECT plus(1, NULL), plus((SELECT 2), 3)") == [(None, 5)]


SAMPLES = {
    "BOOLEAN": "i % 2 = 0",
    "TINYINT": "i % 100 - 50",
    "UBIGINT": "18446744073709551615 - i",
    "HUGEINT": "-170141183460469231731687303715884105727 + i",
    "FLOAT": "i / 3",
    "DECIMAL(4,1)": "i % 999 - 0.5",
    "DECIMAL(9,3)": "i - 0.125",
    "DECIMAL(38,10)": "i * -12345678901234567890.0123456789",
    "VARCHAR": "repeat('é日x', i % 9) || repeat('y', i % 14)",
    "BLOB": "unhex(repeat('FF00', i % 11))",
    "DATE": "DATE '1960-01-01' + i::INT",
    "TIME": "TIME '00:00:01.5' + to_seconds(i)",
    "TIMESTAMP": "make_timestamp(i * 1000001 - 99999999)",
    "TIMESTAMP_NS": "make_timestamp_ns(i * 1000001)",
    "TIMESTAMPTZ": "to_timestamp(i)",
    "INTERVAL": "to_months(i::INT) + to_days(-i::INT) + to_microseconds(i)",
    "UUID": "md5(i::TEXT)",
    "ENUM('a', 'b c')": "['a', 'b c'][1 + i % 2]",
    "INTEGER[]": "list_append(range(i % 9), NULL)",
    "VARCHAR[][]": "[[repeat('long text ', i % 3), NULL], NULL, []]",
    "DOUBLE[2]": "array_value(i, NULL)",
    "MAP(VARCHAR, INTEGER[])": "MAP {'a': [i], repeat('key', 1 + i % 7): NULL}",
    "STRUCT(a INT, b STRUCT(c TEXT[]))": "{a: i, b: CASE WHEN i % 3 > 0 THEN {c: [i::TEXT]} END}",
    "STRUCT(a INT)[]": "[{a: i}, NULL]",
    "UNION(n BIGINT, s VARCHAR)": "CASE WHEN i % 2 = 0 THEN i::UNION(n BIGINT, s VARCHAR)"
    " ELSE repeat('s', i % 20)::UNION(n BIGINT, s VARCHAR) END",
}


@pytest.mark.parametrize(("number", "kind"), list(enumerate(SAMPLES)), ids=list(SAMPLES))
def test_every_type_comes_back_as_it_went(db, number, kind):
    db.create(f"echo{number}({kind}) RETURNS {kind}", "Echo")
    db.run(f"CREATE TEMPORARY FUNCTION last{number}({kind}, BIGINT) AS 'ferry_last_value'")
    db.run(
        f"CREATE OR REPLACE TABLE sample AS SELECT i, ({SAMPLES[kind]})::{kind} AS v"
        " FROM range(2500) r(i) WHERE i % 5 > 0"
        " UNION ALL SELECT i, NULL FROM range(0, 2500, 5) r(i) ORDER BY i"
    )
    query = "SELECT i, {} FROM sample WHERE i % 11 > 0"
    assert_same(db, query.format(f"echo{number}(v)"), query.format("v"))
    assert_same(db, f"SELECT i, last{number}(v, i) FROM sample GROUP BY i", "FROM sample")
    window = f"last{number}(v, i) OVER (ORDER BY i ROWS 2 PRECEDING)"
    assert_same(db, f"SELECT i, {window} FROM sample", "FROM sample")


def test_long_strings_outlive_the_chunk_that_made_them(db):
    db.create("again", "Methods#repeat")
    query = "SELECT k, list({}(i::TEXT, (i % 40)::INT) ORDER BY i) FROM t WHERE k < 90 GROUP BY k"
    assert_same(db, query.format("again"), query.format("repeat"))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT {}(x) FROM t",
        "SELECT k, {}(x) FROM t GROUP BY k",
        "SELECT i // 2, {}(i) FROM t GROUP BY 1",
        "SELECT k, {0}(DISTINCT x), {0}(i) FILTER (x > 50) FROM t GROUP BY k",
        "SELECT k % 3, {}(i) FROM t GROUP BY ROLLUP (k % 3)",
        "SELECT i, {}(i) OVER (PARTITION BY k ORDER BY i) FROM t WHERE k < 40",
        "SELECT i, {}(i) OVER (ORDER BY i ROWS BETWEEN 99 PRECEDING AND 9 FOLLOWING) FROM t"
        " WHERE i < 9000",
    ],
)
def test_an_aggregate_matches_the_built_in(db, query):
    assert_same(db, query.format("total"), query.format("sum"))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT {}(i) OVER () FROM t WHERE i < 5000",
        "SELECT {}(i) OVER (PARTITION BY i % 2) FROM t WHERE i < 9000",
        "SELECT {}(i ORDER BY x) FROM t WHERE i < 5000",
    ],
)
def test_forms_that_would_crash_an_old_duckdb_are_right_or_refused(db, query):
    try:
        assert_same(db, query.format("total"), query.format("sum"))
    except SqlError as refusal:
        assert db.name == "1.5.6"
        assert "before 2.0" in str(refusal)


def test_aggregates_over_no_rows(db):
    query = "SELECT total(x), ferry_count(x), ferry_max(x), glue('a', '-') FROM t WHERE i < 0"
    assert db.run(query) == [(0, 0, None, None)]


def test_the_shipped_aggregates_need_no_create(db):
    query = "SELECT k, {} FROM t GROUP BY k"
    ours = (
        "ferry_min(x), ferry_max(i::TEXT), ferry_count(x), ferry_first_non_null_value(x, i),"
        " ferry_last_value(x, k, i), ferry_sum(x::DECIMAL(9,2))"
    )
    theirs = (
        "min(x), max(i::TEXT), count(x), arg_min(x, i), arg_max_null(x, i), sum(x::DECIMAL(9,2))"
    )
    assert_same(db, query.format(ours), query.format(theirs))


def test_each_call_has_its_own_constants(db):
    db.create("tag(BIGINT, VARCHAR CONSTANT) RETURNS VARCHAR", "Tag")
    db.create("tag(BIGINT, BIGINT[] CONSTANT) RETURNS VARCHAR", "Tag")
    query = "SELECT tag(i, 'a'), tag(i, 'b' || 'c'), tag(i, [1, 2]) FROM t WHERE i = 7"
    assert db.run(query) == [("a7", "bc7", "[1, 2]7")]
    query = "SELECT glue('x', '-'), glue('x', '+') FROM range(2)"
    assert db.run(query) == [(["x-x"], ["x+x"])]
    with pytest.raises(SqlError, match="this tag is refused"):
        db.run("SELECT tag(i, 'refuse') FROM t WHERE false")
    for call in ["tag(i, i::TEXT)", "glue('x', i::TEXT)"]:
        with pytest.raises(SqlError, match="CONSTANT"):
            db.run(f"SELECT {call} FROM t")


def test_a_table_function_gives_a_list_for_each_row(db):
    assert_same(
        db,
        "SELECT i, s.n, s.text FROM (SELECT i, steps(x::INT) AS found FROM t WHERE i < 3000)"
        " LEFT JOIN unnest(found) AS u(s) ON true",
        "SELECT i, n, 'the step numbered ' || n FROM t LEFT JOIN range(97) r(n) ON n < x"
        " WHERE i < 3000",
    )


def test_doris_and_starrocks_table_functions(db):
    db.run(
        "CREATE TABLES FUNCTION parts(STRING) RETURNS array<string>"
        f' PROPERTIES ("symbol"="{SQL}DorisSplit", "type"="JAVA_UDF")'
    )
    db.run(
        "CREATE TABLE FUNCTION pieces(STRING) RETURNS string"
        f' PROPERTIES ("symbol"="{SQL}StarRocksSplit", "type"="StarrocksJar")'
    )
    query = "SELECT parts('a,b'), pieces('c'), parts(NULL), parts_outer(NULL)"
    assert db.run(query) == [
        ([{"value": "a"}, {"value": "b"}], [{"value": "c"}], [], [{"value": None}])
    ]


def test_only_a_deterministic_function_is_folded(db):
    query = "SELECT count(DISTINCT calls(1)) FROM range(5000)"
    for volatility, distinct in [("volatile", 5000), ("deterministic", 1), ("volatile", 5000)]:
        db.create("calls", "Calls", f"'volatility'='{volatility}'")
        assert db.value(query) == distinct


def test_overloads_and_variable_arguments(db):
    db.create("which", "Which")
    db.create("joined", "Methods#join")
    query = "SELECT which(1), which(1e0), which('a'), joined(), joined('a', NULL, 'c')"
    assert db.run(query) == [("int", "double", "string", "", "a|null|c")]


def test_replacing_and_dropping_take_effect_at_the_next_query(db):
    db.create("f(INTEGER) RETURNS INTEGER", "Methods#one")
    db.run("CREATE VIEW uses_f AS SELECT f(7)")
    db.create("g", "Total")
    assert db.run("SELECT *, (SELECT g(5)) FROM uses_f") == [(1, 5)]
    db.run("DROP FUNCTION f")
    with pytest.raises(SqlError, match="f does not exist"):
        db.run("FROM uses_f")
    db.create("f(BIGINT) RETURNS INTEGER", "Methods#two")
    db.create("g", "Total", "'my.factor'='2'")
    assert db.run("SELECT *, (SELECT g(5)) FROM uses_f") == [(2, 10)]
    if db.name == "1.5.6":
        with pytest.raises(SqlError, match="fixes an overload's result type"):
            db.create("f(BIGINT) RETURNS DOUBLE", "Methods#half")
    else:
        db.create("f(BIGINT) RETURNS DOUBLE", "Methods#half")
        assert db.value("FROM uses_f") == 3.5
    db.run("DROP FUNCTION g")
    with pytest.raises(SqlError, match="g does not exist"):
        db.run("SELECT g(5)")


def test_a_failure_ends_its_query_and_not_the_next(db):
    db.create("quotient", "Methods#divide")
    with pytest.raises(SqlError, match=r"(?s)quotient.*row 2.*ArithmeticException.*Sql\.java"):
        db.run("SELECT quotient(6, 2 - i::INT) FROM range(4) r(i)")
    with pytest.raises(SqlError, match="unlucky"):
        db.run("SELECT k, total(150000 - i) FROM t GROUP BY k")
    assert db.run("SELECT quotient(6, 3), total(4)") == [(2, 4)]


def test_a_timeout_ends_its_query_and_not_the_next(db, tmp_path):
    db.create("spin", "Methods#spin", "'timeout'='50ms'")
    with pytest.raises(SqlError, match=r"spin.*time"):
        db.run(f"SELECT spin('{tmp_path}/started')")
    assert db.value("SELECT plus(1, 2)") == 3


def test_rows_that_are_passed_over_are_counted_and_reported(db):
    db.create("lenient", "Methods#divide", "'on_error'='null'")
    assert db.value("SELECT count(lenient(1, k::INT)) FROM t") == 159840
    notices = db.notices
    query = "SELECT rows, error_nulls, first_error FROM ferry_counters() WHERE name = 'lenient'"
    [(rows, nulls, first)] = db.run(query)
    assert (rows, nulls) == (160000, 160)
    assert "ArithmeticException" in first
    assert "160 rows failed" in notices + db.notices
    assert db.value("SELECT heap_used_bytes > 0 AND started FROM ferry_jvm_stats()")


def test_rows_from_the_end_of_input_are_never_dropped_silently(db):
    db.create("tally", "Tally")
    query = "SELECT tally(i) FROM range(3) r(i)"
    if db.is_extension:
        assert db.run(query) == [([],)] * 3
    with pytest.raises(SqlError, match="tally forwarded rows from close"):
        db.run(query)


def test_abandoned_states_are_freed(db):
    db.create("abandoned", "Total")
    live = "SELECT live_states FROM ferry_counters() WHERE name = 'abandoned'"
    db.run("SELECT count(s) FROM (SELECT abandoned(i) s FROM t GROUP BY i::TEXT)")
    assert db.value(live) == 0
    db.run("SELECT abandoned(i) FROM t GROUP BY i::TEXT LIMIT 1")
    if db.is_extension:
        assert db.value(live) > 0
        db.run("CALL ferry_free_states()")
    assert db.value(live) == 0
    assert db.value("SELECT abandoned(2)") == 2


def test_a_map_with_a_null_key_is_an_error(db):
    db.create("null_key", "Methods#nullKey")
    with pytest.raises(SqlError, match=r"(?i)null.* key|key.* null"):
        db.run("SELECT null_key(1)")


def test_c_symbols_by_the_row_and_by_the_column(db, jars):
    native = "CREATE TEMPORARY FUNCTION {} PROPERTIES ('type'='NATIVE', 'file'='{}', 'symbol'={})"
    library = jars.parent / "stage" / "lib" / "libcolumns.so"
    db.run(native.format("c_fmax(DOUBLE, DOUBLE) RETURNS DOUBLE", "libm.so.6", "'fmax'"))
    db.run(native.format("c_strstr(TEXT, TEXT) RETURNS TEXT", "libc.so.6", "'strstr'"))
    columns = "'tip_share', 'input'='columns'"
    db.run(native.format("share(DOUBLE, DOUBLE) RETURNS DOUBLE", library, columns))
    assert_same(
        db,
        "SELECT c_fmax(x, 50), share(i, x), c_strstr('a' || i, '7') FROM t WHERE k < 99",
        "SELECT x * 0 + greatest(x, 50), i / nullif(x, 0),"
        " nullif(regexp_extract(i::TEXT, '7.*'), '') FROM t WHERE k < 99",
    )
    with pytest.raises(SqlError, match=r"share.*a fare is negative"):
        db.run("SELECT share(1, -1)")
