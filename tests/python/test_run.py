"""`ferry run`: functions, options and failures."""

import json
import os
import signal
import subprocess
import time

import pyarrow.parquet as pq
import pytest

from commands import TESTING, column_of, rows_of, run_fixture, write  # noqa: F401

TIP = "dev.ferry.examples.TipPercent"
MANY = 150_000
NUMBERS = "n\n" + "".join(f"{n}\n" for n in range(1, MANY + 1))


def test_the_taxi_file_gains_a_column_and_keeps_its_text(run, shared_data, tmp_path):
    taxis = shared_data / "taxis.csv"
    done = run(TIP, "tip,fare", None, "--as", "tip_pct", "-o", "out.csv", source=taxis)
    assert (done.stdout, done.stderr) == ("", "")
    written = (tmp_path / "out.csv").read_text()
    assert [line.rpartition(",")[0] for line in written.splitlines()] == (
        taxis.read_text().splitlines()
    )
    for row in rows_of(written):
        assert float(row["tip_pct"]) == pytest.approx(100 * float(row["tip"]) / float(row["fare"]))


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.parquet"])
def test_many_threads_keep_the_order(run, tmp_path, output):
    run("Show#wide", "n", NUMBERS, "--threads", "5", "-o", output)
    path = tmp_path / output
    if output.endswith("parquet"):
        rows = pq.read_table(path).to_pylist()
    elif output.endswith("csv"):
        rows = rows_of(path.read_text())
    else:
        rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [(int(r["n"]), r["result"]) for r in rows] == [(n, str(n)) for n in range(1, MANY + 1)]


def test_a_stateful_function_sees_every_row_in_order(run):
    done = run("Counter", "", NUMBERS, "--threads", "4")
    assert column_of(done) == column_of(done, "n")


def test_literals_and_quoted_names(run):
    content = '7,"A, b"\n1,x\n'
    assert column_of(run("Show#pair", "'it''s, ok',7", content)) == ["it's, ok/1"]
    assert column_of(run("Show#pair", "\"a,b\",'-5'", content)) == ["x/-5"]
    assert column_of(run("Show#date", "DATE '2024-02-29'", content)) == ["2024-02-29"]
    assert column_of(run("Show#list", "[1, 2]", content)) == ["[1, 2]"]


@pytest.mark.parametrize(
    "argument", ["1; DROP TABLE t", "[(SELECT 1)]", "'a' || getenv('HOME')", "1) --", "'open"]
)
def test_an_argument_is_never_run_as_sql(run, argument):
    assert "nor a SQL literal" in run("Show#text", argument, "a\n1\n", status=2).stderr


def test_types_choose_an_overload(run):
    done = run("Overloaded", "a", "a\n1\n", "--types", "DOUBLE")
    assert column_of(done) == ["double 1.0"]


def test_a_class_without_a_signature_is_offered_narrower_types(run):
    date_add = "org.apache.hadoop.hive.ql.udf.generic.GenericUDFDateAdd"
    assert column_of(run(date_add, "day,n", "day,n\n28.2.2024,2\n")) == ["2024-03-01"]


def test_returns_sets_the_result_type(run, tmp_path):
    run("Inverse", "a", "a\n5\n", "--returns", "int", "-o", "out.parquet")
    result = pq.read_table(tmp_path / "out.parquet")["result"]
    assert (str(result.type), result.to_pylist()) == ("int32", [200])


def test_groups_come_in_the_order_that_they_first_occur(run):
    content = 'k,j,v\nb,1,x\n007,1,y\n,1,z\n7,1,w\nb,1,y\n"",1,e\n,1,q\nb,2,z\n'
    done = run("Joined", "v", content, "--group-by", "k,j", "--as", "all")
    assert done.stdout == 'k,j,all\nb,1,xy\n007,1,y\n,1,zq\n7,1,w\n"",1,e\nb,2,z\n'
    assert run("Joined", "v", content, "--group-by", "k,j", "--as", "all", "--spill").stdout == (
        done.stdout
    )


def test_long_keys_stay_apart_and_sums_stay_exact(run):
    key = "12345678901234567890123"
    content = f"k,v\n{key}4,0.1\n{key}5,0.7\n{key}4,0.2\n"
    done = run("ferry_sum", "v", content, "--group-by", "k")
    assert done.stdout == f"k,result\n{key}4,0.3\n{key}5,0.7\n"


def test_more_groups_than_a_batch_holds(run):
    content = "k,v\n" + "".join(f"{n % 9001},{n}\n" for n in range(40_000))
    sums = [str(sum(range(k, 40_000, 9001))) for k in range(9001)]
    assert column_of(run("ferry_sum", "v", content, "--group-by", "k")) == sums


def test_an_aggregate_without_groups_gives_one_row_even_for_none(run):
    assert run("ferry_sum", "n", NUMBERS).stdout == f"result\n{MANY * (MANY + 1) // 2}\n"
    assert run("ferry_count", "n", "n\n").stdout == "result\n0\n"
    assert run("ferry_sum", "n", "k,n\n", "--group-by", "k").stdout == "k,result\n"


def test_a_table_function_repeats_its_input_row(run):
    content = "id,count\n01,2\n02,0\n03,1\n"
    inner = "id,count,n,square\n01,2,0,0\n01,2,1,1\n03,1,0,0\n"
    assert run("Squares", "count", content).stdout == inner
    done = run("Squares", "count", content, "--outer", "--as", "x,y")
    assert done.stdout == "id,count,x,y\n01,2,0,0\n01,2,1,1\n02,0,,\n03,1,0,0\n"


def test_a_list_is_one_value_unless_a_table_is_asked_for(run):
    assert column_of(run("Letters", "t", "t\nab\n")) == ["[a, b]"]
    assert run("Letters", "t", "t\nab\n", "--table", "--as", "c").stdout == "t,c\nab,a\nab,b\n"


def test_rows_at_the_end_of_input_belong_to_no_input_row(run):
    assert run("Tally", "n", NUMBERS, "--threads", "4").stdout == f"n,value\n,{MANY}\n"
    assert run("Tally", "n", "n\n").stdout == "n,value\n,0\n"


def test_table_rows_keep_their_order_across_threads_and_pieces(run, tmp_path):
    counts = [70_000 if row == 3000 else row % 4 for row in range(9000)]
    content = "id,count\n" + "".join(f"{row},{count}\n" for row, count in enumerate(counts))
    run("Squares", "count", content, "--threads", "3", "-o", "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    expected = [(row, n) for row, count in enumerate(counts) for n in range(count)]
    assert list(zip(table["id"].to_pylist(), table["n"].to_pylist(), strict=True)) == expected


def test_one_row_may_give_more_than_the_heap_holds(run, tmp_path):
    small = {"FERRY_JVM_OPTIONS": "-Xmx32m"}
    run("Squares", "count", "count\n5000000\n", "-o", "out.parquet", env=small)
    assert pq.read_metadata(tmp_path / "out.parquet").num_rows == 5_000_000


def test_a_throwing_row_is_named_and_the_old_output_stays(run, tmp_path):
    write(tmp_path, "out.csv", "old")
    content = NUMBERS.replace("\n70001\n", "\n0\n").replace("\n72500\n", "\n0\n")
    done = run("Inverse", "n", content, "--threads", "4", "-o", "out.csv", status=1)
    for part in ["Inverse", "row 70001", "ArithmeticException", "Commands.java"]:
        assert part in done.stderr
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["in.csv", "out.csv"]


def test_on_error_null_reports_the_count_and_the_first_error(run):
    done = run("Inverse", "n", "n\n10\n0\n0\n", "--on-error", "null")
    assert done.stdout == "n,result\n10,100\n0,\n0,\n"
    assert "2 rows failed" in done.stderr
    assert "row 2" in done.stderr


def test_a_property_reaches_the_function(run):
    done = run("Slow", "n", "n\n1\n", "--property", "timeout=200ms", status=1)
    assert "timeout" in done.stderr


def test_what_a_function_prints_stays_out_of_the_results(run):
    done = run("Chatty", "n", "n\n1\n")
    assert done.stdout == "n,result\n1,1\n"
    assert sorted(done.stderr.splitlines()) == ["past", "through 1"]


@pytest.fixture
def start(ferry_path, testing_jar, tmp_path):
    def start(function, *arguments, **streams):
        command = [ferry_path, "run", "--jar", testing_jar, "--class", TESTING + function]
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        return subprocess.Popen([*command, *arguments], cwd=tmp_path, env=environment, **streams)

    return start


def test_ctrl_c_stops_the_function_and_leaves_nothing(start, tmp_path):
    write(tmp_path, "in.csv", "n\n1\n")
    with start("Slow", "--args", "n", "in.csv", "-o", "out.csv", stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"begun\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 1
        assert process.stderr.read() == b"ferry: interrupted\n"
    assert os.listdir(tmp_path) == ["in.csv"]


def test_a_reader_may_stop_early(start, tmp_path):
    write(tmp_path, "in.csv", "count\n100000000000\n")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start("Squares", "--args", "count", "in.csv", **pipes) as process:
        assert process.stdout.readline() == b"count,n,square\n"
        process.stdout.close()
        assert (process.wait(timeout=30), process.stderr.read()) == (0, b"")


def test_standard_output_may_be_appended_to(start, tmp_path):
    write(tmp_path, "in.csv", "n\n1\n")
    write(tmp_path, "log", "before\n")
    with open(tmp_path / "log", "a") as log:
        assert start("Inverse", "--args", "n", "in.csv", stdout=log).wait() == 0
    assert (tmp_path / "log").read_text() == "before\nn,result\n1,1000\n"


def test_a_terminal_gets_a_progress_bar(start, tmp_path):
    write(tmp_path, "in.csv", "count\n100000000000\n")
    screen, terminal = os.openpty()
    os.set_blocking(screen, False)
    shown = b""
    with start(
        "Squares", "--args", "count", "in.csv", "-o", "/dev/null", stderr=terminal
    ) as process:
        deadline = time.monotonic() + 30
        while b" rows" not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
            with open(screen, "rb", buffering=0, closefd=False) as reader:
                shown += reader.read(4096) or b""
        process.terminate()
    os.close(screen)
    os.close(terminal)
    assert b" rows" in shown


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["Show#real", "fair"], 1, "Did you mean 'fare'?"),
        (["Invers", "fare"], 1, "Inverse"),
        (["Overloaded", "fare,fare"], 1, "evaluate("),
        (["Inverse", "fare", "--jar", "nowhere.jar"], 1, "nowhere.jar"),
        (["Inverse", "fare", "--gruop-by", "fare"], 2, "Did you mean --group-by?"),
        (["Inverse", "fare", "--group-by", "fare"], 2, "needs an aggregate"),
        (["Inverse", "fare", "--as", "FARE"], 2, "has a column of that name"),
        (["Inverse", "fare", "--types", "INT,INT"], 2, "--types has 2 items"),
        (["Inverse", "fare", "--types", "INTGER"], 2, "INTGER"),
        (["Inverse", "fare", "--on-error", "maybe"], 2, "maybe"),
        (["Inverse", "fare", "--property", "timeout"], 2, "KEY=VALUE"),
        (["Inverse", "fare", "-o", "out.xlsx"], 2, "cannot tell a format"),
        (["Inverse", "fare", "-o", "nowhere/out.csv"], 1, "cannot write nowhere/out.csv"),
        (["Inverse", "fare", "-o", "/dev/full"], 1, "No space left"),
    ],
)
def test_a_mistake_gets_one_message(run, tmp_path, arguments, status, message):
    function, args, *options = arguments
    done = run(function, args, "fare\n1\n", *options, status=status)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("ferry: ")) == ("", 1)
    assert os.listdir(tmp_path) == ["in.csv"]


def test_no_jdk(run, tmp_path):
    done = run("Inverse", "n", "n\n1\n", status=1, env={"JAVA_HOME": "", "PATH": str(tmp_path)})
    assert "JAVA_HOME" in done.stderr


def test_help_and_wrong_commands(cli):
    assert "--group-by" in cli("run", "--help").stdout
    assert "--class is missing" in cli("run", "in.csv", status=2).stderr
    assert "Did you mean 'merge'?" in cli("mrege", status=2).stderr
