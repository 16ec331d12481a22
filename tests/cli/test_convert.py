import subprocess
import sys
import tomllib

from hypothesis import given
from hypothesis import strategies as st

from seagent.evaluation.conversion.task import _toml
from tests.support.commands import seagent, seagent_json, write_jsonl
from tests.support.repos import new_file_patch
from tests.support.tasks import row

PATCH = new_file_patch("fixed", "é\r", "no end").removesuffix("\n")
START, END = ">>>>> Start Test Output", ">>>>> End Test Output"


def graded(task, folder, log, status):
    (folder / "log").write_bytes(log.encode(errors="surrogateescape"))
    command = [sys.executable, "-IS", "-Xutf8=0", task / "tests/grader.py", folder, status]
    done = subprocess.run(command, env={"LC_ALL": "C"}, capture_output=True, text=True)
    return None if done.returncode else int(done.stdout)


def test_converting(tmp_path):
    whole = row("a", image="a:1", patch=PATCH, FAIL_TO_PASS=["test_é"])
    published = write_jsonl(tmp_path / "published.jsonl", [whole])
    rows = [whole | {"eval_script": None, "image": None}, row("../b", image="b:1", patch="")]
    dataset, folder = write_jsonl(tmp_path / "d.jsonl", rows), tmp_path / "tasks"
    command = ["convert", f"--dataset={dataset}", f"--complete-from={published}", "--to=Harbor"]
    folder.mkdir()
    (folder / "notes").write_text("mine")

    written = seagent_json(*command, folder)
    other, name = written["tasks"]
    assert written["warnings"] == ["There is no patch for ../b, and so no solution."]
    assert not (folder / other / "solution").exists()
    task = folder / name
    assert tomllib.loads((task / "task.toml").read_text())["environment"]["docker_image"] == "a:1"
    assert (task / "solution/patch.diff").read_bytes() == PATCH.encode()
    assert whole["problem_statement"] in (task / "instruction.md").read_text()
    assert "Permission is hereby granted" in (task / "tests/official.py").read_text()

    passed = f"{START}\n\udcff\nPASSED test_é\r\n{END}\n"
    for log, status, reward in [
        (passed, "0", 1),
        (passed, "killed", 1),
        (passed, "93", 0),
        (passed, "1", None),
        (passed.replace("PASSED", "FAILED"), "0", 0),
        (passed.replace(END, ""), "killed", 0),
    ]:
        assert graded(task, tmp_path, log, status) == reward, (log, status)

    (task / "instruction.md").write_text("edited")
    assert "already has a, with other contents" in seagent(*command, folder, status=2).stderr
    assert (task / "instruction.md").read_text() == "edited"
    assert seagent_json(*command, "--instance=../b", folder)["tasks"] == [other]
    assert sorted(path.name for path in folder.iterdir()) == [other, name, "notes"]


def test_what_cannot_be_graded_is_refused(tmp_path):
    dataset = write_jsonl(tmp_path / "d.jsonl", [row("a", image="a:1"), row("b")])
    command = ["convert", f"--dataset={dataset}", "--to=harbor", tmp_path / "tasks"]
    assert "has no image for b" in seagent(*command, status=2).stderr
    assert not list((tmp_path / "tasks").iterdir())
    seagent(*command, "--instance=a")
    again = seagent("convert", f"--dataset={tmp_path / 'tasks'}", *command[2:], status=2)
    assert "holds harbor tasks" in again.stderr


@given(st.text(st.sampled_from("\"'\\\n\r\t\0\x7f é😀") | st.characters(codec="utf-8")))
def test_any_text_survives_toml(text):
    assert tomllib.loads(f"key = {_toml(text)}") == {"key": text}
