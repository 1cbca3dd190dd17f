"""What the tests of describe, check and bench share."""

import json
import zipfile

TESTING = "dev.ferry.testing."


def part_of(jar, folder, *prefixes):
    """A jar with the classes of `jar` whose simple names begin with one of `prefixes`."""
    path = folder / "part.jar"
    with zipfile.ZipFile(jar) as whole, zipfile.ZipFile(path, "w") as part:
        for name in whole.namelist():
            if name.rpartition("/")[2].startswith(prefixes):
                part.writestr(name, whole.read(name))
    return path


def as_json(cli, *arguments, status=0, **options):
    return json.loads(cli(*arguments, "--format", "json", status=status, **options).stdout)


def short(result):
    return result["class"].replace("$", ".").rpartition(".")[2]


def assert_each_is_caught(report, expected, seeds):
    """`expected` maps a class to its status, the checks that may catch it and a method to name."""
    seen = {}
    for result in report["results"]:
        if short(result) not in expected:
            continue
        status, checks, method = expected[short(result)]
        found = [each for each in result["findings"] if each["check"] in checks.split()]
        assert result["status"] == status and found, result
        assert method in found[-1]["method"] and found[-1]["severity"] == status, result
        assert found[-1]["input"].count("(") <= 6, result
        seen.setdefault(short(result), set()).add(result["seed"])
    assert seen == dict.fromkeys(expected, set(range(1, seeds + 1)))
