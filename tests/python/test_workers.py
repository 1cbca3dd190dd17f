"""Workers as a user meets them: the sandbox, `ferry worker`, and what is left afterwards."""

import csv
import io
import json
import os
import signal
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

UNRULY = "dev.ferry.testing.Unruly"
UPPER = "org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper"


def create(name, method, jar, **properties):
    listed = ", ".join(f"'{key}'='{value}'" for key, value in properties.items())
    clause = f" PROPERTIES ({listed})" if listed else ""
    return f"CREATE TEMPORARY FUNCTION {name} AS '{UNRULY}{method}' USING JAR '{jar}'{clause};"


def cells(done):
    return [row[0] for row in csv.reader(io.StringIO(done.stdout)) if row != ["v"]]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def ticks(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


@pytest.fixture
def sql(cli):
    return lambda script, **options: cli("sql", "--format", "csv", "-c", script, **options)


@pytest.fixture
def targets(tmp_path):
    """What a function can try, each with something of this test's own to try it on."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(tmp_path / "s"))
        unix.listen()
        files = tmp_path / "files"
        files.mkdir()
        deeds = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1], "unix": tmp_path / "s"}
        for deed in ("read", "link", "write", "empty", "delete", "chmod"):
            deeds[deed] = files / deed
            deeds[deed].write_text("secret")
        yield deeds | {"list": files, "run": files / "ran"}


def allowed(sql, jar, targets, **properties):
    queries = "".join(f"SELECT f('{deed}', '{target}') AS v;" for deed, target in targets.items())
    done = sql(create("f", "#attempt", jar, **properties) + queries)
    return {deed for deed, cell in zip(targets, cells(done), strict=True) if cell != "denied"}


def test_a_sandbox_denies_what_a_plain_worker_may_do(sql, testing_jar, targets):
    assert allowed(sql, testing_jar, targets, containment="sandbox") == set()
    files = list(targets["list"].iterdir())
    assert [file.read_text() for file in files] == ["secret"] * 6
    assert not any(file.stat().st_mode & stat.S_IWOTH for file in files)
    assert allowed(sql, testing_jar, targets, containment="process") == set(targets)


def test_properties_widen_a_sandbox_no_further_than_they_say(sql, testing_jar, targets):
    widened = {"allow_read": targets["list"], "allow_network": "true"}
    deeds = allowed(sql, testing_jar, targets, containment="sandbox", **widened)
    assert deeds == {"read", "link", "list", "tcp", "udp"}


def test_a_sandbox_has_a_scratch_folder_added_files_and_no_environment(sql, testing_jar, tmp_path):
    (tmp_path / "words.txt").write_text("added")
    done = sql(
        create("f", "#attempt", testing_jar)
        + "ADD FILE words.txt;"
        + f"CREATE TEMPORARY FUNCTION up AS '{UPPER}';"
        + "SELECT f('scratch', 'x') AS v; SELECT f('read', 'words.txt') AS v;"
        + "SELECT f('host', '') AS v;"
        + "SELECT f('environment', '') AS v; SELECT up('hive') AS v;",
        env={"FERRY_CONTAINMENT": "sandbox"},
    )
    assert cells(done) == ["done x", "done added", "done 127.0.0.1", "done []", "HIVE"]


def test_native_code_in_a_sandbox_reaches_no_other_process(sql):
    def native(symbol, parameters, containment):
        return (
            f"CREATE FUNCTION {containment}_{symbol}({parameters}) RETURNS INTEGER PROPERTIES"
            f" ('type'='NATIVE', 'file'='libc.so.6', 'symbol'='{symbol}',"
            f" 'containment'='{containment}');"
        )

    seize = 0x4206
    with subprocess.Popen(["sleep", "60"]) as other:
        script = native("kill", "INTEGER, INTEGER", "sandbox") + native("fork", "", "sandbox")
        script += native("ptrace", "INTEGER, INTEGER, BIGINT, BIGINT", "sandbox")
        script += f"SELECT sandbox_kill({other.pid}, 9) AS v; SELECT sandbox_fork() AS v;"
        script += f"SELECT sandbox_ptrace({seize}, {other.pid}, 0, 0) AS v;"
        assert cells(sql(script)) == ["-1"] * 3
        assert other.poll() is None
        script = native("kill", "INTEGER, INTEGER", "process")
        assert cells(sql(script + f"SELECT process_kill({other.pid}, 9) AS v")) == ["0"]
        assert other.wait(10) == -signal.SIGKILL


WITHOUT_LANDLOCK = """
import ctypes, errno, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
call = seccomp.seccomp_syscall_resolve_name(b"landlock_create_ruleset")
assert seccomp.seccomp_rule_add(rules, 0x50000 | errno.ENOSYS, call, 0) == 0
assert seccomp.seccomp_load(rules) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_a_kernel_that_cannot_enforce_the_sandbox_is_refused(ferry_path, testing_jar):
    script = create("f", "#pid", testing_jar, containment="sandbox")
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, ferry_path, "sql", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "refused to run: containment='sandbox' needs Landlock" in done.stderr


def test_under_a_floor_the_engine_loads_no_jvm(testing_jar):
    program = f"""
import ferry
function = ferry.load("{UNRULY}", "{testing_jar}", properties=dict(containment="thread"))
print(function(["a"])[0])
print("libjvm" in open("/proc/self/maps").read())
"""
    environment = os.environ | {"FERRY_CONTAINMENT": "process"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert done.stdout.split() == [b"a", b"False"], done.stderr


def test_bench_counts_what_a_function_allocates_in_its_worker(cli, examples_jar):
    options = ["--class", "dev.ferry.examples.MaskEmail", "--property", "containment=sandbox"]
    # In a slow run the result cache would answer most rows.
    options += ["--property", "cache=off"]
    done = cli("bench", "--jar", examples_jar, *options, "--seconds", "0.05", "--format", "json")
    assert json.loads(done.stdout)["bytes_per_row"] > 16


def test_a_misspelt_floor_runs_nothing(sql, testing_jar):
    done = sql(create("f", "#pid", testing_jar), env={"FERRY_CONTAINMENT": "sandbx"}, status=1)
    assert "FERRY_CONTAINMENT takes thread, process or sandbox, not 'sandbx'" in done.stderr


def test_the_query_after_a_crash_works_and_nothing_is_left(cli, testing_jar, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    script = create("f", "", testing_jar, containment="process")
    script += "SELECT f('segfault'); SELECT f('again') AS v;"
    options = ["--format", "csv", "--keep-going", "-c", script]
    done = cli("sql", *options, status=1, env={"TMPDIR": str(scratch)})
    assert "f: its worker crashed with SIGSEGV" in done.stderr
    assert cells(done)[-1] == "again"
    assert list(tmp_path.rglob("*")) == [scratch]


@pytest.fixture
def engine(ferry_path, testing_jar, tmp_path):
    """Starts `ferry sql` with a worker, has it run `then`, and gives it with the worker's pid."""
    started = []

    def start(then, **environment):
        script = create("pid", "#pid", testing_jar) + create("f", "", testing_jar)
        script += f"COPY (SELECT pid()) TO '{tmp_path}/pid.csv' (HEADER false); {then}"
        environment = os.environ | {"FERRY_CONTAINMENT": "process"} | environment
        started.append(subprocess.Popen([ferry_path, "sql", "-c", script], env=environment))
        told = tmp_path / "pid.csv"
        wait_until(lambda: told.exists() and told.read_text())
        return started[-1], int(told.read_text())

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_busy_worker_dies_with_its_engine(engine, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    process, worker = engine("SELECT f('stubborn');", TMPDIR=str(scratch))
    assert list(scratch.glob("ferry-worker-*"))
    process.kill()
    wait_until(lambda: is_gone(worker) and not list(scratch.glob("ferry-worker-*")))


@pytest.fixture
def server(ferry_path, tmp_path):
    path = tmp_path / "w"
    command = [ferry_path, "worker", "--socket", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == f"ferry: listening at {path}\n"
        yield process, path
        process.terminate()
    assert process.returncode == 0
    assert not path.exists()


def test_processes_share_a_warm_worker_that_idles_for_free(server, sql, cli, testing_jar):
    process, path = server
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    script = create("pid", "#pid", testing_jar) + create("n", "#count", testing_jar)
    script += "SELECT pid() AS v; SELECT n() AS v;"
    environment = {"FERRY_CONTAINMENT": "process", "FERRY_WORKER": str(path)}
    worker, count = cells(sql(script, env=environment))
    assert count == "1"
    assert cells(sql(script, env=environment)) == [worker, "2"]

    def is_idle():
        before = ticks(worker) + ticks(process.pid)
        time.sleep(0.5)
        return ticks(worker) + ticks(process.pid) == before

    wait_until(is_idle)
    assert "another process listens" in cli("worker", "--socket", path, status=1).stderr
    os.kill(int(worker), signal.SIGKILL)
    again, count = cells(sql(script, env=environment))
    assert (again != worker, count) == (True, "1")


def test_a_named_socket_that_is_not_there_is_an_error(sql, cli, testing_jar, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("mine")
    script = create("f", "#pid", testing_jar, containment="process")
    assert "no `ferry worker`" in sql(script, env={"FERRY_WORKER": str(path)}, status=1).stderr
    assert "is no socket" in cli("worker", "--socket", path, status=1).stderr
    assert path.read_text() == "mine"
