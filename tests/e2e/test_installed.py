"""What users install is whole: it works with no checkout in sight."""

import shutil
import subprocess

from tests.support.commands import ROOT, read_jsonl
from tests.support.servers import oracle


def test_an_installed_seagent_runs_the_demo(setting, demo, model, tmp_path):
    model.script = oracle(read_jsonl(demo / "tasks.jsonl"))
    shutil.copytree(ROOT / "examples/demo", tmp_path / "example")
    for python in setting("INSTALLED").split():
        where = [python, "-c", "import seagent; print(seagent.__file__)"]
        assert str(ROOT) not in subprocess.check_output(where, cwd=tmp_path, text=True)
        command = [python, "example/run.py", "out"]
        shown = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert "1 no_apply, 1 resolved, 1 unresolved" in shown
        assert "resolved 3 of 3" in shown
