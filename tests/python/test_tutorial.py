"""Follows docs/tutorial.md, and so builds the starter project."""

import os
import re
import shutil
import subprocess


def test_the_tutorial_works_as_written(root, dist, tmp_path):
    page = (root / "docs" / "tutorial.md").read_text()
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page, re.S | re.M)
    # The first block names the checkout and the home folder, so it is done here.
    assert "cp -r examples/starter" in blocks[0][1]
    project = shutil.copytree(root / "examples" / "starter", tmp_path / "functions")
    environment = os.environ | {"FERRY_HOME": str(dist), "PATH": f"{dist}/bin:{os.environ['PATH']}"}
    runs = []
    for language, text in blocks[1:]:
        if language == "java":
            (project / "src/main/java/com/example/Domain.java").write_text(text)
        elif language == "sh":
            options = {"cwd": project, "env": environment, "capture_output": True, "text": True}
            runs.append(subprocess.run(["sh", "-ec", text], timeout=300, check=False, **options))
        else:
            assert text in runs[-1].stdout, runs[-1]
    assert [run.returncode for run in runs] == [1, 0, 0, 0, 0], runs
