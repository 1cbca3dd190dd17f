import pytest

from authors import TESTING, as_json, assert_each_is_caught, part_of, short

SEEDS = 20
BROKEN = {
    "SharedFormatter": ("wrong", "threads", "evaluate"),
    "AgeInSeconds": ("wrong", "later again instance order", "evaluate"),
    "DaysSince": ("wrong", "later", "evaluate"),
    "SaltedHash": ("wrong", "instance", "evaluate"),
    "CachedPrefix": ("wrong", "order", "evaluate"),
    "KeptView": ("wrong", "kept-input", "evaluate"),
    "NarrowPercent": ("wrong", "result-type", "evaluate"),
    "DistinctWords": ("wrong", "again", "evaluate"),
    "SharedBuffer": ("wrong", "threads", "process"),
    "MeanOfMeans": ("wrong", "partitions", "merge"),
    "MinimumWithZero": ("wrong", "identity", "merge"),
    "UnmarkedLast": ("wrong", "row-order", "add"),
    "NarrowCodec": ("wrong", "serialize", "codec"),
    "SharedStart": ("wrong", "groups", "add"),
    "IrreversibleMaximum": ("wrong", "window", "remove"),
    "MergesIntoSource": ("wrong", "merge-source", "merge"),
    "TrimsItsState": ("wrong", "finish", "finish"),
    "DorisLosesCount": ("wrong", "partitions", "merge"),
    "DorisHalfReset": ("wrong", "reset", "reset"),
    "StarRocksShortBuffer": ("wrong", "serialize", "serializeLength"),
}
DOUBTFUL = {
    "ForgetsNull": ("warning", "null", "evaluate"),
    "Initial": ("warning", "edges", "evaluate"),
    "UnboundedCache": ("warning", "growth", "evaluate"),
    "BlindCast": ("warning", "wrong-types", "setUp"),
    "KeepsEveryRow": ("warning", "growth", "add"),
}
SHIPPED = [
    "sum",
    "product",
    "count",
    "min",
    "max",
    "first_value",
    "last_value",
    "first_non_null_value",
    "last_non_null_value",
]


@pytest.fixture
def check(cli, testing_jar):
    def run(name, *arguments, status=0):
        options = ("--jar", testing_jar, "--class", TESTING + name, *arguments)
        return as_json(cli, "check", *options, status=status)["results"][0]

    return run


def check_all(cli, testing_jar, folder, names, seeds, status):
    owners = ("BrokenScalars", "BrokenAggregates")
    jar = part_of(testing_jar, folder, *owners)
    listed = as_json(cli, "describe", "--jar", jar)["functions"]
    assert {short(each) for each in listed} == BROKEN.keys() | DOUBTFUL.keys()
    options = [f"--class={each['class']}" for each in listed if short(each) in names]
    report = as_json(
        cli, "check", "--jar", jar, *options, "--seeds", seeds, status=status, timeout=600
    )
    assert_each_is_caught(report, names, seeds)


def test_every_broken_function_is_caught_on_each_seed(cli, testing_jar, tmp_path):
    check_all(cli, testing_jar, tmp_path, BROKEN, SEEDS, status=1)


# A warning ends no check early, so each seed costs more.
def test_every_doubtful_function_gets_its_warning(cli, testing_jar, tmp_path):
    check_all(cli, testing_jar, tmp_path, DOUBTFUL, 2, status=0)


def test_no_example_or_shipped_aggregate_is_wrong(cli, examples_jar, dist):
    shipped = dist / "share" / "ferry" / "ferry-aggregates.jar"
    report = as_json(cli, "check", "--jar", examples_jar, "--jar", shipped, timeout=600)
    assert report["wrong"] == report["skipped"] == 0
    results = {short(each): each for each in report["results"]}
    assert {name.title().replace("_", "") for name in SHIPPED} <= results.keys()
    assert {"partitions", "merge-source", "window", "threads"} <= set(results["Average"]["passed"])
    assert {"null", "order", "threads", "later"} <= set(results["MaskEmail"]["passed"])
    assert results["Matches"]["arguments"] == "(VARCHAR, VARCHAR='a')"


def test_chance_state_and_size_are_no_faults_where_declared(cli, testing_jar, tmp_path):
    bases = ("Tools.", "BrokenAggregates.", "BrokenAggregates$DorisMean")
    jar = part_of(testing_jar, tmp_path, "Tools$Sound", *bases)
    report = as_json(cli, "check", "--jar", jar, "--strict", "--seeds", 2)
    assert report["ok"] == 12


def test_a_finding_is_small_and_repeats_with_its_seed(cli, testing_jar):
    arguments = ("--jar", testing_jar, "--class", TESTING + "BrokenAggregates.DorisLosesCount")
    first, second = (cli("check", *arguments, "--seed", 7, status=1).stdout for _ in range(2))
    assert first == second
    lines = [line.strip() for line in first.splitlines()]
    assert lines[1].endswith("[partitions, seed 7]")
    left, right = (float(part.strip("() ")) for part in lines[2].removeprefix("input:").split("|"))
    assert lines[3:6] == [
        f"in one pass: {(left + right) / 2}",
        f"in parts, as merge(A, B): {left + right}",
        "look at: merge",
    ]


def test_the_date_is_seen_however_it_is_read(cli, testing_jar, tmp_path):
    jar = part_of(testing_jar, tmp_path, "Tools.", "Tools$Years")
    results = as_json(cli, "check", "--jar", jar, status=1)["results"]
    assert len(results) == 4
    for result in results:
        (finding,) = result["findings"]
        now, later = (int(answer["value"]) for answer in finding["answers"])
        assert later - now in (1, 2)
        assert result["class"].endswith("#" + finding["method"])


def test_a_slow_and_noisy_function_is_cut_short(cli, testing_jar):
    done = cli("check", "--jar", testing_jar, "--class", TESTING + "Tools.Slow")
    assert "not tried in full" in done.stdout
    assert done.stderr.count("working") < 50


def test_a_warning_fails_only_when_strict(check):
    assert check("BrokenScalars.ForgetsNull")["status"] == "warning"
    (finding,) = check("BrokenScalars.ForgetsNull", "--strict", status=1)["findings"]
    assert finding["input"].endswith(", NULL)")
    assert "ForgetsNull.evaluate(BrokenScalars.java:" in finding["trace"]


def test_an_aggregate_can_be_declared_on_the_command_line(check):
    assert check("BrokenAggregates.UnmarkedLast", "--order-sensitive")["status"] == "ok"
    assert check("BrokenAggregates.MeanOfMeans", "--approximate")["status"] == "ok"
    check("BrokenAggregates.MeanOfMeans", "--approximate", "--tolerance", "0.01", status=1)


def test_a_sample_reaches_what_generated_rows_cannot(check, tmp_path):
    assert "--sample" in check("Tools.OrderNumber", status=1)["reason"]
    (tmp_path / "orders.csv").write_text("id;Order Code\n1;ORD-1\n2;\n3;RET-25\n")
    result = check(
        "Tools.OrderNumber", "--sample", "orders.csv", "--args", "order_code,5", status=1
    )
    assert result["arguments"] == "(VARCHAR, INTEGER=5)"
    assert result["findings"][-1]["check"] == "again"
    assert result["findings"][-1]["input"] == "('RET-2', 5)"


def test_a_row_that_never_ends_is_a_warning(check):
    result = check("Tools.EndlessOnZero", "--property", "timeout=500ms")
    assert ("one row takes seconds, or never ends", "(0)") in [
        (each["summary"], each["input"]) for each in result["findings"]
    ]


def test_values_of_every_type_can_be_generated(check):
    kinds = (
        "BOOLEAN;TINYINT;UBIGINT;HUGEINT;UHUGEINT;FLOAT;DECIMAL(4,4);DECIMAL(60,30);BLOB;DATE;TIME;"
        "TIMESTAMP_NS;TIMESTAMPTZ;INTERVAL;UUID;ENUM('a','b');INTEGER[2];VARCHAR[][];"
        "MAP(DATE,DOUBLE);UNION(n INTEGER,t VARCHAR)"
    )
    fields = [f"f{index} {kind}" for index, kind in enumerate(kinds.split(";"))]
    result = check("Tools.Echo", "--types", f"STRUCT({', '.join(fields)})")
    assert result["status"] == "ok", result
    assert "order" in result["passed"]


def test_a_finding_shows_what_the_function_was_given(check):
    literal = (
        "{'a': -1.50, 'b': DATE '1969-12-31', 'c': [1, NULL], 'd': MAP {'it''s': 0.1},"
        " 'e': '12345678-1234-5678-9abc-def012345678', 'f': TIMESTAMP '2024-02-29 01:02:03.5'}"
    )
    kind = "STRUCT(a DECIMAL(4,2), b DATE, c INT[], d MAP(VARCHAR, DOUBLE), e UUID, f TIMESTAMP)"
    finding = check("Tools.Refuses", "--types", f"INT,{kind}={literal}", status=1)["findings"][0]
    assert finding["input"].endswith(
        "{a: -1.50, b: DATE '1969-12-31', c: [1, NULL], d: MAP {'it''s': 0.1},"
        " e: 12345678-1234-5678-9abc-def012345678, f: TIMESTAMP '2024-02-29 01:02:03.500000'})"
    )
    seen = finding["answers"][0]["value"]
    for part in ("-1.50", "1969-12-31", "[1, null]", "it's=0.1", "-9abc-", "T01:02:03.500"):
        assert part in seen


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--types", "INTEGR"], 2, "--types"),
        (["--types", "ANY"], 2, "no ANY"),
        (["--types", "VARCHAR=abc"], 2, "single quotes"),
        (["--types", "VARCHAR=(SELECT 1)"], 2, "no SQL literal"),
        (["--types", "DATE,DATE"], 1, "no method takes"),
        (["--args", "x"], 2, "--sample"),
        (["--sample", "missing.csv"], 1, "missing.csv"),
        (["--tolerance", "much"], 2, "--tolerance"),
        (["--seeds", "0"], 2, "--seeds"),
        (["--property", "timeot=1s"], 2, "timeout"),
    ],
)
def test_refusals(cli, testing_jar, arguments, status, words):
    options = ("--jar", testing_jar, "--class", TESTING + "Tools.TextLength", *arguments)
    done = cli("check", *options, status=status)
    assert words in done.stderr
    assert done.stdout == ""
