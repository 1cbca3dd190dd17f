"""A whole Hive in local mode, in one JVM. As a program, it runs the scripts that it is given."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

import hiveql_cases
from hiveql_cases import DEFAULT_LINE

SOURCES = hiveql_cases.FOLDER
INSTALLED = Path(__file__).resolve().parents[2] / "build" / "engines"
VERSIONS = {
    "2.3": {"hive": "2.3.10", "hadoop": "2.10.2", "calcite": "1.10.0", "jackson": "2.12.0"},
    "3.1": {"hive": "3.1.3", "hadoop": "3.1.0", "calcite": "1.16.0", "jackson": "2.12.0"},
    "4.0": {"hive": "4.0.1", "hadoop": "3.3.6", "calcite": "1.25.0", "jackson": "2.16.1"},
}
SETTINGS = {
    "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
    "datanucleus.schema.autoCreateAll": "true",
    "hive.metastore.schema.verification": "false",
    "hive.execution.engine": "mr",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    # Hive 3 otherwise drops a subquery's SORT BY, on which functions that keep state rely.
    "hive.remove.orderby.in.subquery": "false",
    # The answers are to be those of the row evaluators, on the data itself.
    "hive.vectorized.execution.enabled": "false",
    "hive.stats.autogather": "false",
    "hive.stats.column.autogather": "false",
    "hive.compute.query.using.stats": "false",
    "hive.query.results.cache.enabled": "false",
    # The rest spare time: no child JVMs, no waiting, no large buffers.
    "hive.auto.convert.join": "false",
    "hive.exec.submit.local.task.via.child": "false",
    "hive.exec.counters.pull.interval": "10",
    "hive.merge.mapfiles": "false",
    "hive.jar.path": "{folder}/empty.jar",
    "mapreduce.task.io.sort.mb": "1",
    "fs.file.impl": "recorder.Recorder$QuickFiles",
    "hive.metastore.warehouse.dir": "{folder}/warehouse",
    "hive.exec.scratchdir": "{folder}/scratch",
    "hadoop.tmp.dir": "{folder}/hadoop",
    "mapreduce.jobtracker.staging.root.dir": "{folder}/staging",
}
EMPTY_JAR = b"PK\5\6" + bytes(18)


def jdk8() -> Path:
    home = INSTALLED / "jdk-8"
    if not home.is_dir():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", home, "openjdk=8"], check=True, stdout=sys.stderr)
    return home


def jars_of(line: str) -> str:
    listing = INSTALLED / f"hive-{line}.classpath"
    if not listing.exists():
        INSTALLED.mkdir(parents=True, exist_ok=True)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"
        options = [f"-D{name}.version={version}" for name, version in VERSIONS[line].items()]
        options += ["--batch-mode", "--quiet", f"-Dmdep.outputFile={listing}"]
        subprocess.run(["mvn", *options, goal], cwd=SOURCES, check=True, stdout=sys.stderr)
    return listing.read_text()


def functions_jar(folder: Path) -> Path:
    return hiveql_cases.functions_jar([jdk8() / "bin" / "javac"], jars_of(DEFAULT_LINE), folder)


class RealHive:
    """One session. `run` gives {"output": text}, with "error" too if a statement failed."""

    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self.process = process
        self.warehouse = folder / "warehouse"
        self.log = folder / "log"

    def run(self, script: str) -> dict[str, str]:
        print(json.dumps(script), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError(f"Hive ended:\n{self.log.read_text()[-4000:]}")
        return json.loads(answer)


@contextmanager
def real_hive(line: str = DEFAULT_LINE) -> Iterator[RealHive]:
    tools = jdk8() / "bin"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = "".join(
            f"<property><name>{key}</name><value>{escape(value.format(folder=name))}</value></property>"
            for key, value in SETTINGS.items()
        )
        for site in ["hive-site.xml", "core-site.xml"]:
            (folder / site).write_text(f"<configuration>{settings}</configuration>")
        (folder / "empty.jar").write_bytes(EMPTY_JAR)
        options = ["-cp", f"{folder}{os.pathsep}{jars_of(line)}"]
        javac = [tools / "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-d", folder]
        subprocess.run([*javac, *options, SOURCES / "Recorder.java"], check=True)
        options += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1g", "-Xverify:none"]
        options += ["-XX:ReservedCodeCacheSize=256m", "-XX:MetaspaceSize=256m"]
        options += ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", f"-Djava.io.tmpdir={folder}"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(
                [tools / "java", *options, "recorder.Recorder"],
                cwd=folder,
                env=os.environ | {"LC_ALL": "C.UTF-8", "TZ": "UTC"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            ) as process,
        ):
            yield RealHive(process, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="a line of these is one script")
    parser.add_argument("--line", choices=VERSIONS, default=DEFAULT_LINE)
    options = parser.parse_args()
    with real_hive(options.line) as hive:
        for path in options.files:
            for script in filter(None, path.read_text().splitlines()):
                answer = hive.run(script)
                print(f"> {script}\n{answer['output']}{answer.get('error', '')[:400]}", flush=True)


if __name__ == "__main__":
    main()
