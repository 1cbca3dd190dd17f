#!/usr/bin/env bash
# The one entry point. `./build.sh help` lists the commands.
set -euo pipefail

caller=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$PWD
dist=$root/build/dist

source .build/needs.sh
source .build/test.sh
source .build/lint.sh
source .build/wheel.sh
source .build/aarch64.sh

usage() {
  cat <<'END'
Usage: ./build.sh [COMMAND]

  build                 build everything into build/dist (the default)
  demo                  build, then run a Java function over a small file
  test [SUITE [ARG...]] run all tests, or one of: c, sanitize, hosts, jdk25, java, python;
                        on request also: wheel, aarch64, hdfs, engines, hive, hudi;
                        ARGs go to ctest, Maven or pytest
  lint [FILE...]        check formatting and run the linters
  format [FILE...]      format the sources in place
  bench [ARG...]        build, then run the benchmark
  install --prefix DIR  build, then install under DIR
  postgres [PG_CONFIG]  build, then install the extension into that PostgreSQL
  tarball               build, then pack build/ferry-VERSION-linux-ARCH.tar.gz
  wheel [--slim]        build a manylinux wheel under build/wheel

Missing system packages are installed with apt-get. Without the right to, the command is printed.
END
}

misuse() {
  echo "build.sh: $*" >&2
  usage >&2
  exit 2
}

step() { echo "== $*" >&2; }

# Not --quiet, which would hide the warnings that fail a lint.
maven() {
  mvn --batch-mode -Dorg.slf4j.simpleLogger.defaultLogLevel=warn --file jvm/pom.xml "$@"
}

# compile NAME [OPTION...] builds build/NAME. CMake remembers the options of earlier runs.
compile() {
  local folder=build/$1
  shift
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" >&2
}

build() {
  need_build_tools
  step "Building"
  compile release -DFERRY_DUCKDB=ON -DFERRY_HIVE=ON "$@"
  rm -rf "$dist"
  cmake --install build/release --prefix "$dist" >/dev/null
}

# Adds the C tests, the examples, the benchmark and the Python module, which is in build/release/python.
build_all() {
  need_test_tools
  need_postgres_releases
  build -DFERRY_TESTS=ON -DFERRY_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" \
    -DFERRY_PG_CONFIG="$pg_configs" "$@"
}

demo() {
  build
  local run=(build/dist/bin/ferry run --jar build/dist/share/ferry/examples.jar
    --class dev.ferry.examples.TipPercent --args "tip,fare" --as tip_pct examples/data/trips.csv)
  step "${run[*]}"
  "${run[@]}"
}

install_under() {
  local prefix=
  case "$#:${1-}" in
    2:--prefix) prefix=$2 ;;
    1:--prefix=*) prefix=${1#*=} ;;
  esac
  [[ $prefix ]] || misuse "install needs --prefix DIR"
  prefix=${prefix/#\~\//$HOME/}
  [[ $prefix == /* ]] || prefix=$caller/$prefix
  build
  cmake --install build/release --prefix "$prefix" >/dev/null
  step "Installed under $prefix"
}

postgres() {
  local pg_config major
  (($# <= 1)) || misuse "postgres takes one pg_config"
  pg_config=$(cd "$caller" && realpath "$(command -v "${1-pg_config}")") ||
    misuse "there is no ${1-pg_config}: name the one of your PostgreSQL"
  major=$("$pg_config" --version | grep -oE '[0-9]+' | head -1)
  want "postgresql-server-dev-$major" test -e "$("$pg_config" --includedir-server)/postgres.h"
  install_missing
  build -DFERRY_PG_CONFIG="$pg_config"
  "$dist/lib/postgresql/install.sh" "$pg_config"
  step "Installed into PostgreSQL $major. Now: CREATE EXTENSION ferry;"
}

tarball() {
  build
  local name
  name=ferry-$(pkg-config --modversion "$dist/lib/pkgconfig/ferry.pc")-linux-$(uname -m)
  tar --create --gzip --file "build/$name.tar.gz" --directory build --owner=0 --group=0 \
    --transform "s,^dist,$name,S" dist
  echo "$root/build/$name.tar.gz"
}

bench() {
  build_all
  tests/bench/run.sh "$@"
}

command=${1-build}
shift || true
case $command in
  build | demo | tarball)
    (($# == 0)) || misuse "$command takes no arguments"
    "$command"
    ;;
  lint | format | bench | postgres | wheel) "$command" "$@" ;;
  test) run_tests "$@" ;;
  install) install_under "$@" ;;
  help | -h | --help) usage ;;
  *) misuse "unknown command '$command'" ;;
esac
