# shellcheck shell=bash disable=SC2154  # build.sh sets the paths.
# Formatters and linters. Both commands take files or folders, and default to the whole checkout.

paths=()

# Prints those of the chosen files whose names match the regular expression.
chosen() {
  git ls-files --cached --others --exclude-standard -- "${paths[@]}" | grep -E "$1" |
    while read -r file; do if [[ -e $file ]]; then echo "$file"; fi; done || true
}

# over PATTERN COMMAND... runs the command once, on all the chosen files that match.
over() { chosen "$1" | xargs --no-run-if-empty --delimiter='\n' "${@:2}"; }

maven_if_java() {
  [[ -z $(chosen '\.java$|pom\.xml$') ]] || maven --fail-at-end "$@"
}

spotless() {
  local only=()
  if ((${#paths[@]} > 0)); then
    only=("-DspotlessFiles=$(chosen '\.java$' | sed 's,^,.*/,' | paste -s -d,)")
  fi
  maven_if_java "spotless:$1" "${only[@]}"
}

lint_clang_format() { over '\.(c|h|cpp)$' "$venv/bin/clang-format" --dry-run --Werror; }

# Files that the build does not compile, such as a test's own small programs, have no flags.
lint_clang_tidy() {
  chosen '\.c$' | while read -r file; do
    if grep --quiet --fixed-strings "\"$root/$file\"" build/release/compile_commands.json; then
      echo "$file"
    fi
  done | xargs --no-run-if-empty --delimiter='\n' --max-args=4 --max-procs="$(nproc)" \
    "$venv/bin/clang-tidy" -p build/release --quiet
}

lint_spotless() { spotless check; }

lint_error_prone() { maven_if_java -Plint compile; }

lint_ruff() {
  over '\.pyi?$' "$venv/bin/ruff" check --quiet &&
    over '\.pyi?$' "$venv/bin/ruff" format --quiet --check
}

lint_mypy() { [[ -z $(chosen '^(native|examples)/.*\.pyi?$') ]] || "$venv/bin/mypy"; }

lint_shellcheck() { over '\.sh$|^\.ci/run$' "$venv/bin/shellcheck" --external-sources; }

lint() {
  local linter failed=()
  paths=("$@")
  build_all -DFERRY_WERROR=ON
  need_python_packages tests/requirements-lint.txt
  for linter in clang_format clang_tidy spotless error_prone ruff mypy shellcheck; do
    step "Linting: $linter"
    "lint_$linter" || failed+=("$linter")
  done
  if ((${#failed[@]} > 0)); then
    step "Failed: ${failed[*]} (./build.sh format mends formatting)"
    exit 1
  fi
  step "No findings"
}

format() {
  paths=("$@")
  need_test_tools
  need_python_packages tests/requirements-lint.txt
  over '\.(c|h|cpp)$' "$venv/bin/clang-format" -i
  over '\.pyi?$' "$venv/bin/ruff" check --quiet --select I --fix
  over '\.pyi?$' "$venv/bin/ruff" format --quiet
  spotless apply
}
