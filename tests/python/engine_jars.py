"""Builds the functions in tests/engines against an engine's jars."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from engine_cases import ENGINES

# These JVMs end before the better compiler would repay its time.
BRIEF = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# What each project publishes of its own functions. They run on both of its lines.
PUBLISHED = {
    "spark": "maven:org.apache.spark:spark-sql_2.12:3.5.8:tests?transitive=false",
    "flink": "maven:org.apache.flink:flink-table-planner_2.12:1.20.3:tests?transitive=false",
}


@pytest.fixture(scope="module", autouse=True)
def no_installation():
    """Keeps a module's tests on the pinned jars, whatever this machine has."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ["SPARK_HOME", "FLINK_HOME", "FERRY_SPARK_HOME", "FERRY_FLINK_HOME"]:
            patch.setenv(variable, "")
        yield


def fetched(ferry, *locations):
    """The jars of a part or of Maven coordinates."""
    done = subprocess.run(
        [ferry, "fetch", *locations],
        env=os.environ | {"FERRY_FETCH": "on"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    paths = [Path(line) for line in done.stdout.splitlines()]
    return sorted(paths[0].glob("*.jar")) if paths[0].is_dir() else paths


def joined(paths):
    return os.pathsep.join(map(str, paths))


def compile_java(sources, class_path, classes):
    options = [
        "-g",
        "-nowarn",
        "-proc:none",
        "-encoding",
        "UTF-8",
        *(f"-J{each}" for each in BRIEF),
    ]
    subprocess.run(
        ["javac", *options, "-cp", joined(class_path), "-d", classes, *sources], check=True
    )


def compile_scala(sources, class_path, classes):
    """The compiler is on `class_path` too."""
    scalac = ["java", *BRIEF, "-cp", joined(class_path), "scala.tools.nsc.Main"]
    subprocess.run([*scalac, "-usejavacp", "-nowarn", "-d", classes, *sources], check=True)


def functions_jar(family, class_path, folder):
    classes = folder / "classes"
    classes.mkdir(parents=True)
    own = [path for path in (ENGINES / family).iterdir() if path.stem != "Recorder"]
    compile_java([path for path in own if path.suffix == ".java"], class_path, classes)
    if scala := [path for path in own if path.suffix == ".scala"]:
        compile_scala(scala, class_path, classes)
    with zipfile.ZipFile(folder / "functions.jar", "w") as jar:
        for path in classes.rglob("*.class"):
            jar.write(path, path.relative_to(classes))
    return folder / "functions.jar"


def published_jar(ferry, family, prefix, folder):
    """The published classes under `prefix`, since ferry copies a jar for each function."""
    [whole] = fetched(ferry, PUBLISHED[family])
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(folder / "published.jar", "w") as jar:
        for name in source.namelist():
            if name.startswith(prefix):
                jar.writestr(name, source.read(name))
    return folder / "published.jar"
