"""A real Hive metastore on loopback, for the tests of `ferry hudi sync`."""

import json
import subprocess
from pathlib import Path

from engine_jars import BRIEF, fetched, joined

# What the metastore needs besides the jars of ferry's Hive 3.1.
JARS = [
    "org.apache.hive:hive-standalone-metastore:3.1.3",
    "org.apache.thrift:libthrift:0.9.3",
    "org.apache.thrift:libfb303:0.9.3",
    "org.apache.derby:derby:10.14.1.0",
    "org.datanucleus:datanucleus-core:4.1.17",
    "org.datanucleus:datanucleus-api-jdo:4.2.4",
    "org.datanucleus:datanucleus-rdbms:4.1.19",
    "org.datanucleus:javax.jdo:3.2.0-m3",
    "javax.transaction:transaction-api:1.1",
    "com.zaxxer:HikariCP:2.6.1",
    "com.jolbox:bonecp:0.8.0.RELEASE",
    "io.dropwizard.metrics:metrics-core:3.1.0",
    "org.antlr:antlr-runtime:3.5.2",
]


class Metastore:
    def __init__(self, dist, folder):
        locations = [f"maven:{each}?transitive=false" for each in JARS]
        jars = fetched(dist / "bin" / "ferry", *locations)
        jars += [dist / "share/ferry/hive" / part / "*" for part in ("3.1", "common", "logging")]
        options = ["-Dfile.encoding=UTF-8", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
        source = Path(__file__).with_name("Metastore.java")
        command = ["java", *BRIEF, *options, "-cp", joined(jars), source, folder / "warehouse"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, encoding="utf-8", cwd=folder, **pipes)
        self.uri = f"thrift://127.0.0.1:{int(self.process.stdout.readline())}"

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def tables(self, database):
        """Each table as Thrift describes it, by its name, with one more key: "partitions"."""
        return {
            table["tableName"]: table | {"partitions": partitions}
            for table, *partitions in self.ask("show", database)
        }

    def stop(self):
        self.process.stdin.close()
        self.process.wait(60)
