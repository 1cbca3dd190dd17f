"""`ferry hive` prints what a real Hive printed. record_hive.py made the recordings."""

import json
import os
from dataclasses import replace

import pytest

import hiveql_cases
from hiveql_cases import OTHER_LINES, QUERY_TOPICS, TOPICS, Case, cases_of
from hiveql_runs import Answer, answers_by_name, answers_of, miss

CASES = cases_of(TOPICS)
# Of the queries on which another line agrees, CI has time for one in so many.
STRIDE = int(os.environ.get("FERRY_TEST_HIVEQL_STRIDE", "8"))


@pytest.fixture(scope="module")
def functions_jar(dist, tmp_path_factory):
    return hiveql_cases.functions_jar_for(dist, tmp_path_factory.mktemp("jar"))


@pytest.fixture(scope="module")
def answers(ferry_path, functions_jar, tmp_path_factory):
    setup = hiveql_cases.setup(tmp_path_factory.mktemp("files"), functions_jar)
    return answers_by_name(ferry_path, setup, CASES)


def expect_all(cases, answers):
    misses = [found for case in cases if (found := miss(case, answers[case.name]))]
    assert not misses, "\n\n".join(misses)


@pytest.mark.parametrize("topic", TOPICS)
def test_a_script_prints_what_hive_printed(answers, topic):
    expect_all(cases_of([topic]), answers)


@pytest.mark.parametrize("line", OTHER_LINES)
def test_the_other_lines_do_too(ferry_path, functions_jar, tmp_path, line):
    agreed = [case for case in cases_of(QUERY_TOPICS) if line in case.agreed and not case.differs]
    cases = agreed[::STRIDE] + cases_of([line])
    setup = hiveql_cases.setup(tmp_path, functions_jar)
    expect_all(cases, answers_by_name(ferry_path, setup, cases, "--hive-version", line))


def test_sorted_groups_give_the_same(ferry_path, functions_jar, tmp_path):
    cases = [
        replace(case, script=f"SET ferry.hive.groupby.sort=true; {case.script}")
        for case in cases_of(["groups", "table_functions"])
        if "GROUP BY" in case.script
    ]
    setup = hiveql_cases.setup(tmp_path, functions_jar)
    expect_all(cases, answers_by_name(ferry_path, setup, cases))


def test_the_outside_scripts_print_what_hive_printed(ferry_path, shared_data):
    folder = shared_data / "hiveql"
    records = map(json.loads, hiveql_cases.rows_of((folder / "cases.jsonl").read_text("utf-8")))
    cases = [
        Case(f"script {number}", record["script"], record.get("rows"), record.get("ordered", False))
        for number, record in enumerate(records, 1)
    ]
    setup = f"SET hivevar:data={folder};\n{(folder / 'setup.hql').read_text()}"
    expect_all(cases, answers_by_name(ferry_path, setup, cases))


def test_generated_queries_may_be_long_and_deep(ferry_path):
    numbers = "(SELECT posexplode(split(space(9), ' ')) AS (a, b)) t"
    choices = " OR ".join(f"a = {3 * n}" for n in range(1500))
    scripts = {
        f"SELECT count(*) FROM {numbers} WHERE a IN {tuple(range(5, 20_000))}": 5,
        f"SELECT sum({' + '.join('a' * 300)}) FROM {numbers}": 300 * 45,
        f"SELECT count(*) FROM {numbers} WHERE {choices}": 4,
        f"SELECT sum(x) FROM ({' UNION ALL '.join(f'SELECT {n} x' for n in range(400))}) u": 79800,
    }
    answers = answers_of(ferry_path, "", list(scripts))
    assert answers == [Answer([str(value)]) for value in scripts.values()]
