#!/usr/bin/env bash
# Fetches what the chosen cases need, and runs them. `./build.sh bench` builds first.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
root=$PWD
step() { echo "== $*" >&2; }
source .build/needs.sh

need_python_packages tests/bench/requirements-bench.txt
need_duckdb_releases

if [[ " $* " =~ \ (--peers|spark|hiveql)\  && ! -d build/spark/pyspark ]]; then
  step "Installing Spark into build/spark"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
    --target build/spark pyspark==4.3.0 >&2
fi

if [[ " $* " =~ \ (--peers|jdbc)\  ]]; then
  peers=$root/build/release/bench-peers
  mvn --batch-mode --quiet --file jvm/pom.xml --non-recursive dependency:copy \
    -Dartifact=org.duckdb:duckdb_jdbc:2.0.0.1 "-DoutputDirectory=$peers" >&2
  javac --release 17 -cp "$peers/*:build/release/jars/bench.jar" -d "$peers" \
    tests/bench/java/JdbcPeer.java
fi

PYTHONPATH=$root/build/release/python:$root/build/spark exec "$venv/bin/python" tests/bench/run.py "$@"
