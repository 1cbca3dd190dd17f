"""No test here bounds a time from above, since the machine may be busy."""

import pytest

from authors import TESTING, as_json

EXAMPLES = "dev.ferry.examples."


@pytest.fixture
def bench(cli, testing_jar, examples_jar):
    def run(name, *arguments):
        jars = ("--jar", testing_jar, "--jar", examples_jar)
        return as_json(cli, "bench", *jars, "--class", name, "--seconds", "0.1", *arguments)

    return run


def test_it_measures_a_known_cost(bench):
    report = bench(TESTING + "Tools.KnownCost")
    assert report["nanos_per_row"] >= 20_000
    assert report["seconds_per_billion_rows"] == report["nanos_per_row"]
    assert 1000 <= report["bytes_per_row"] <= 1100
    assert 0 < report["ferry_share"] < 0.25
    (advice,) = report["advice"]
    assert "allocates 10" in advice


def test_it_suggests_a_view_only_where_text_is_copied(bench):
    (advice,) = bench(TESTING + "Tools.TextLength")["advice"]
    assert "TextView" in advice
    assert bench(EXAMPLES + "MaskEmailInPlace")["advice"] == []


@pytest.mark.parametrize(("name", "rows_out"), [("Average", 0), ("Words", 2.5)])
def test_it_times_the_other_kinds_on_a_sample(bench, tmp_path, name, rows_out):
    (tmp_path / "in.csv").write_text("Average,Words\n1,a b\n2,c d e\n")
    report = bench(EXAMPLES + name, "--sample", "in.csv", "--args", name)
    assert report["output_rows_per_row"] == pytest.approx(rows_out, abs=0.01)
    assert 0 < report["ferry_share"] <= 1


def test_it_says_which_rows_it_left_out(cli, testing_jar, tmp_path):
    options = ("--jar", testing_jar, "--class", TESTING + "Tools.OrderNumber", "--seconds", "0.02")
    assert "--sample" in cli("bench", *options, status=1).stderr
    (tmp_path / "in.csv").write_text("code,bonus\nORD-1,1\nnone,2\n")
    done = cli("bench", *options, "--sample", "in.csv")
    assert "rows failed, and are left out" in done.stderr
    assert "a billion rows" in done.stdout
