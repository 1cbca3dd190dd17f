import zipfile

import pytest

from authors import TESTING, as_json, part_of, short


@pytest.fixture
def listed(testing_jar, tmp_path):
    folder = tmp_path / "it's a\\folder"
    folder.mkdir()
    return part_of(testing_jar, folder, "Tools.", "Tools$Listed")


def test_it_lists_functions_and_near_misses_and_runs_no_code(cli, listed):
    done = cli("describe", "--jar", listed)
    assert "the initialiser ran" not in done.stdout + done.stderr
    assert "(INTEGER, VARCHAR, ...) -> INTEGER" in done.stdout
    assert "add RETURNS" in done.stdout

    report = as_json(cli, "describe", "--jar", listed)
    assert [(each["name"], each["volatility"]) for each in report["functions"]] == [
        ("derived_http_code", "volatile"),
        ("twice_over", "deterministic"),
        ('it\'s "odd"', "volatile"),
        ("open_result", "volatile"),
    ]
    reasons = {short(each): each["reason"] for each in report["not_functions"]}
    assert reasons.keys() == {"Misspelt", "Hidden", "NeedsArgument", "TakesThread"}
    assert "did you mean evalute" in reasons["Misspelt"]
    assert "not a public class" in reasons["Hidden"]
    assert "constructor" in reasons["NeedsArgument"]
    assert "Thread" in reasons["TakesThread"]


def test_its_statements_run_as_they_are(cli, listed, examples_jar):
    functions = [
        each
        for jar in (listed, examples_jar)
        for each in as_json(cli, "describe", "--jar", jar)["functions"]
        if each["name"] != "open_result"
    ]
    script = "\n".join(each["create"] for each in functions)
    query = """SELECT twice_over(4) a, "it's ""odd\"\""(1, 'x') b, mask_email('ada@x') c"""
    done = cli("sql", "--format", "csv", input=f"{script}\n{query};")
    assert done.stdout == "a,b,c\n8,2,a**@x\n"
    kinds = {each["name"]: (each["kind"], each["signatures"]) for each in functions}
    assert kinds["average"] == ("aggregate", ["(DOUBLE) -> DOUBLE"])
    assert kinds["words"] == ("table", ['(VARCHAR) -> TABLE("pos" INTEGER, "word" VARCHAR)'])


def test_one_class_has_its_details(cli, listed):
    shown = cli("describe", "--jar", listed, "--class", TESTING + "Tools.Listed.Noisy").stdout
    assert "More about it." in shown
    assert "twice_over" not in shown
    refused = cli("describe", "--jar", listed, "--class", TESTING + "Tools.Listed.Hidden", status=1)
    assert "not a public class" in refused.stderr


def test_a_damaged_or_too_new_class_does_not_hide_the_others(cli, examples_jar, tmp_path):
    with zipfile.ZipFile(examples_jar) as old, zipfile.ZipFile(tmp_path / "a.jar", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith("/TipPercent.class"):
                data = data[:7] + b"\xf0" + data[8:]
            new.writestr(name, data[:40] if name.endswith("/Days.class") else data)
    report = as_json(cli, "describe", "--jar", "a.jar")
    assert [short(each) for each in report["not_functions"]] == ["Days", "TipPercent"]
    assert "mask_email" in [each["name"] for each in report["functions"]]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ([], 2, "give --jar"),
        (["--jar", "missing.jar"], 1, "missing.jar"),
        (["--jar", "text.jar"], 1, "is not a jar"),
        (["--jar", "text.jar", "--format", "xml"], 2, "text or json"),
    ],
)
def test_refusals(cli, tmp_path, arguments, status, words):
    (tmp_path / "text.jar").write_text("no jar")
    assert words in cli("describe", *arguments, status=status).stderr
