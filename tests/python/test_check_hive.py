"""FERRY_TEST_EVERY_CALL=1 checks every call in the case file, which takes some minutes."""

import json
import os
import re

from authors import as_json, assert_each_is_caught, part_of, short

SEEDS = 20
BROKEN = {
    "KeyChanged": ("wrong", "kept-input", "evaluate"),
    "SpareBytes": ("wrong", "kept-input", "evaluate"),
    "WrongWritable": ("wrong", "result-type", "evaluate"),
    "MergeCountsOne": ("wrong", "modes", "merge"),
    "ResetForgetsCount": ("wrong", "reset", "reset"),
    "KeptText": ("wrong", "kept-input", "iterate"),
}


def test_every_broken_class_is_caught_on_each_seed(cli, jars, tmp_path):
    jar = part_of(jars / "hive-testing.jar", tmp_path, "BrokenHive")
    report = as_json(cli, "check", "--jar", jar, "--seeds", SEEDS, status=1, timeout=600)
    assert {short(each) for each in report["results"]} == BROKEN.keys()
    assert_each_is_caught(report, BROKEN, SEEDS)


def test_a_linked_state_is_measured_at_its_size(cli):
    call = "org.apache.hadoop.hive.ql.udf.generic.GenericUDAFCollectSet(BIGINT)"
    (finding,) = as_json(cli, "check", "--class", call)["results"][0]["findings"]
    assert finding["check"] == "growth"
    # An entry, a LongWritable and a slot of the table.
    assert 64 <= int(finding["answers"][0]["value"].split()[3]) <= 100


def literal(constant):
    blob = re.fullmatch(r"from_hex\('(\w*)'\)", constant)
    return "'" + re.sub("..", r"\\x\g<0>", blob[1]) + "'" if blob else constant


def call_of(case):
    types = [
        each["type"] + (f"={literal(each['constant'])}" if "constant" in each else "")
        for each in case["args"]
    ]
    return f"{case['class']}({','.join(types)})"


def test_no_sound_class_of_the_case_file_is_wrong(cli, shared_data):
    lines = (shared_data / "hive" / "cases.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if "error" not in case]
    every_call = os.environ.get("FERRY_TEST_EVERY_CALL")
    if not every_call:
        firsts = list({case["class"]: case for case in reversed(cases)}.values())
        cases = [case for at, case in enumerate(firsts) if case["kind"] != "scalar" or at % 12 == 0]
    options = [f"--class={call}" for call in dict.fromkeys(map(call_of, cases))]
    report = as_json(cli, "check", *options, status=None, timeout=3600)
    assert len(report["results"]) == len(options)
    assert [each for each in report["results"] if each["status"] == "wrong"] == []
    # No generated text names a character set.
    skipped = {short(each) for each in report["results"] if each["status"] == "skipped"}
    assert skipped <= ({"GenericUDFEncode", "GenericUDFDecode"} if every_call else set())
