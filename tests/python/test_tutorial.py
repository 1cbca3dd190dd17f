"""Follows the tutorials as they are written. The first builds the starter project."""

import os
import re
import shutil
import subprocess


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)


def follow(blocks, dist, project):
    """Gives each shell block's outcome. A block with no language is part of its output."""
    environment = os.environ | {"FERRY_HOME": str(dist), "PATH": f"{dist}/bin:{os.environ['PATH']}"}
    runs = []
    for language, text in blocks:
        if language == "java":
            (project / "src/main/java/com/example/Domain.java").write_text(text)
        elif language == "sh":
            options = {"cwd": project, "env": environment, "capture_output": True, "text": True}
            runs.append(subprocess.run(["sh", "-ec", text], timeout=300, check=False, **options))
        else:
            assert text in runs[-1].stdout, runs[-1]
    return runs


def test_the_tutorial_works_as_written(root, dist, tmp_path):
    first, *blocks = blocks_of(root / "docs" / "tutorial.md")
    # The first block names the checkout and the home folder, so it is done here.
    assert "cp -r examples/starter" in first[1]
    project = shutil.copytree(root / "examples" / "starter", tmp_path / "functions")
    runs = follow(blocks, dist, project)
    assert [run.returncode for run in runs] == [1, 0, 0, 0, 0], runs


def test_the_tutorial_from_hive_to_hudi_works_as_written(root, dist, tmp_path):
    first, *blocks = blocks_of(root / "docs" / "hudi-tutorial.md")
    shutil.copy(root / re.search(r"^cp (\S+)", first[1], re.M)[1], tmp_path)
    runs = follow(blocks, dist, tmp_path)
    assert [run.returncode for run in runs] == [0] * 6, runs
