"""Fixtures for tests that use what `./build.sh test` has built."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sqlite_session import python_with_extensions

ROOT = Path(__file__).resolve().parents[2]

# So that the Python processes that tests start find the module too.
os.environ["PYTHONPATH"] = str(ROOT / "build" / "release" / "python")
# No test downloads from a URI unless it allows its own server, and none uses the user's cache.
os.environ["FERRY_FETCH"] = "part:"
os.environ["FERRY_CACHE"] = str(ROOT / "build" / "cache")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# The conformance suite as it is installed, beside its jar.
DIST = Path(os.environ.get("FERRY_TEST_DIST", ROOT / "build" / "dist"))
sys.path.append(str(DIST.resolve() / "share" / "ferry" / "conformance"))


# A long file that started last would leave the other cores idle.
LONG_FILES = (
    "test_hiveql",
    "test_hudi",
    "test_spark",
    "test_flink",
    "test_engine",
    "test_postgres",
    "test_package",
    "test_benchmark",
    "test_dask",
    "test_tutorial",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.path.name.startswith(LONG_FILES))


@pytest.fixture(scope="session", autouse=True)
def brief_jvms():
    """The JVMs that tests start end before the second compiler would repay its time.

    This process's own is started first and keeps it, since vector code needs it.
    """
    import ferry

    ferry.load("java.lang.Math#abs")
    os.environ.setdefault("FERRY_JVM_OPTIONS", "-XX:TieredStopAtLevel=1")


def built(variable, default):
    path = Path(os.environ.get(variable, ROOT / default)).resolve()
    if not path.exists():
        pytest.fail(f"{path} is missing: run ./build.sh test, or set {variable}")
    return path


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def dist():
    """The installed tree: bin, include, lib and share."""
    return built("FERRY_TEST_DIST", "build/dist")


@pytest.fixture(scope="session")
def jars():
    return built("FERRY_TEST_JARS", "build/release/jars")


@pytest.fixture(scope="session")
def examples_jar(jars):
    return jars / "examples.jar"


@pytest.fixture(scope="session")
def testing_jar(jars):
    return jars / "testing.jar"


@pytest.fixture(scope="session")
def ferry_path(dist):
    return dist / "bin" / "ferry"


@pytest.fixture(scope="session")
def sqlite_python():
    return python_with_extensions() or pytest.skip("no Python here can load SQLite extensions")


@pytest.fixture(scope="session")
def shared_data():
    """Outside test data, which lies beside the checkout. Only CI insists on it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"the outside test data is not at {folder}")
    return folder


@pytest.fixture(autouse=True)
def private_catalog(tmp_path_factory, monkeypatch):
    """Keeps every test out of the user's own catalog."""
    monkeypatch.setenv("FERRY_CATALOG", str(tmp_path_factory.mktemp("catalog") / "catalog.db"))


@pytest.fixture
def cli(ferry_path, tmp_path):
    """Runs the command in `tmp_path` and checks its exit status, unless `status` is None.

    `env` adds to the environment. Other options, such as `input`, go to subprocess.run.
    """

    def run(*arguments, status=0, env=None, **options):
        options = {"cwd": tmp_path, "encoding": "utf-8", "timeout": 120, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(
            [ferry_path, *map(str, arguments)],
            env=os.environ | (env or {}),
            capture_output=True,
            **options,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stderr}"
        return done

    return run
