# shellcheck shell=bash disable=SC2154  # build.sh sets the paths.
# The test suites. Each takes arguments for its runner.

suites=(c sanitize hosts jdk25 java python)
# Too slow for every change, so they run only by name.
suites_on_request=(wheel aarch64 hdfs engines hive hudi)
# What a suite returns when this machine cannot run it.
skipped_status=77
host_tests=(tests/python/test_{run,merge,sql_,duckdb,describe,check,bench_command}*.py)
# A run of all suites leaves those to the suite hosts.
python_options=()

run_ctest() {
  ctest --test-dir "build/$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}

run_pytest() {
  need_duckdb_releases &&
    "$venv/bin/python" -m pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder "$@"
}

test_c() { run_ctest release "$@"; }

compile_sanitized() {
  compile sanitize -DFERRY_TESTS=ON -DFERRY_HIVE=ON -DFERRY_DUCKDB=ON -DFERRY_SANITIZE=ON
}

test_sanitize() {
  compile_sanitized &&
    FERRY_JVM_OPTIONS="-Xcheck:jni ${FERRY_JVM_OPTIONS-}" run_ctest sanitize "$@"
}

# The command and both DuckDB hosts, end to end under ASan and UBSan. Findings go to files, since a
# test that expects a failure would not notice one. A command leaves its memory to the exit.
test_hosts() {
  local findings=$root/build/sanitize/findings status=0
  (($# > 0)) || set -- "${host_tests[@]}"
  compile_sanitized || return
  rm -rf "$findings" && mkdir "$findings"
  FERRY_TEST_DIST=build/sanitize/stage \
    FERRY_TEST_PRELOAD="$(cc -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
    ASAN_OPTIONS=handle_segv=0:detect_leaks=0:allocator_may_return_null=1:log_path=$findings/asan \
    UBSAN_OPTIONS=print_stacktrace=1:log_path=$findings/ubsan run_pytest "$@" || status=1
  if [[ $(ls "$findings") ]]; then
    cat "$findings"/*
    status=1
  fi
  return $status
}

test_jdk25() {
  local release
  for release in /usr/lib/jvm/*/release; do
    if grep --quiet --no-messages '^JAVA_VERSION="25' "$release"; then
      JAVA_HOME=${release%/release} run_ctest release "$@"
      return
    fi
  done
  echo "There is no JDK 25 under /usr/lib/jvm" >&2
  return $skipped_status
}

test_java() { maven test "$@"; }

test_python() { run_pytest "${python_options[@]}" "$@"; }

test_hdfs() { "$venv/bin/python" -m pytest tests/python/requested_hdfs.py "$@"; }

test_hudi() { "$venv/bin/python" -m pytest tests/python/requested_hudi.py "$@"; }

# Real Sparks and Flinks must still give what was recorded of them.
test_engines() { "$venv/bin/python" tests/python/record_engines.py --check "$@"; }

test_hive() { "$venv/bin/python" -m pytest tests/python/requested_hive.py "$@"; }

run_tests() {
  local suite started status passed=() skipped=() failed=()
  if (($# > 0)); then
    [[ " ${suites[*]} ${suites_on_request[*]} " == *" $1 "* ]] || misuse "unknown suite '$1'"
    suites=("$1")
    shift
  else
    python_options=("${host_tests[@]/#/--ignore=}")
  fi
  build_all
  for suite in "${suites[@]}"; do
    step "Testing: $suite"
    started=$SECONDS
    status=0
    "test_$suite" "$@" || status=$?
    case $status in
      0) passed+=("$suite") ;;
      "$skipped_status") skipped+=("$suite") ;;
      *) failed+=("$suite") ;;
    esac
    step "$suite took $((SECONDS - started)) s"
  done
  ((${#passed[@]} == 0)) || step "Passed: ${passed[*]}"
  ((${#skipped[@]} == 0)) || step "Skipped: ${skipped[*]}"
  if ((${#failed[@]} > 0)); then
    step "Failed: ${failed[*]}"
    exit 1
  fi
}
