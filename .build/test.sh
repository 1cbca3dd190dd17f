# shellcheck shell=bash disable=SC2154  # build.sh sets the paths.
# The test suites. Each takes arguments for its runner.

suites=(c sanitize jdk25 java python)

run_ctest() {
  ctest --test-dir "build/$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}

test_c() { run_ctest release "$@"; }

test_sanitize() {
  compile sanitize -DFERRY_TESTS=ON -DFERRY_HIVE=ON -DFERRY_SANITIZE=ON &&
    FERRY_JVM_OPTIONS="-Xcheck:jni ${FERRY_JVM_OPTIONS-}" run_ctest sanitize "$@"
}

test_jdk25() {
  local release
  for release in /usr/lib/jvm/*/release; do
    if grep --quiet --no-messages '^JAVA_VERSION="25' "$release"; then
      JAVA_HOME=${release%/release} run_ctest release "$@"
      return
    fi
  done
  echo "Skipped: there is no JDK 25 under /usr/lib/jvm" >&2
}

test_java() { maven test "$@"; }

test_python() {
  need_duckdb_releases && "$venv/bin/python" -m pytest --numprocesses=2 --dist=loadfile "$@"
}

run_tests() {
  local suite started failed=()
  if (($# > 0)); then
    [[ " ${suites[*]} " == *" $1 "* ]] || misuse "unknown suite '$1'"
    suites=("$1")
    shift
  fi
  build_all
  for suite in "${suites[@]}"; do
    step "Testing: $suite"
    started=$SECONDS
    "test_$suite" "$@" || failed+=("$suite")
    step "$suite took $((SECONDS - started)) s"
  done
  if ((${#failed[@]} > 0)); then
    step "Failed: ${failed[*]}"
    exit 1
  fi
  step "Passed: ${suites[*]}"
}
