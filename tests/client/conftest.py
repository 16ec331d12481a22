import pytest

import seagent
from tests.client.contract import Task
from tests.support.commands import write_jsonl
from tests.support.repos import new_file_patch
from tests.support.tasks import CHECK, row, script


@pytest.fixture
def task(repo, tmp_path, monkeypatch):
    """Its tests read a hook, as pytest does. The file has a second task, `b`."""
    monkeypatch.setenv("SEAGENT_SANDBOX", "local")
    tests = f"echo 'PASSED test_old'; if [ -e conftest.py ]; then . ./conftest.py; else {CHECK}; fi"
    first = row("a", eval_script=script(tests=tests), PASS_TO_PASS=["test_old"])
    dataset = write_jsonl(tmp_path / "tasks.jsonl", [first, row("b")])
    return Task(dataset, first, new_file_patch("conftest.py", "echo 'PASSED test_fix'"))


@pytest.fixture
async def client(task):
    async with seagent.connect_async() as connected:
        yield connected
