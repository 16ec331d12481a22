import re

import pytest

from seagent.llm.prompts import estimate_tokens
from seagent.solvers.session import message
from seagent.v1.localization_pb2 import LocalizeRequest
from seagent.v1.snapshot_pb2 import Snapshot
from tests.support.calls import refusal
from tests.support.servers import failure

BODY = "    return 'cache entry'  # " + "and so on " * 100 + "\n"
MODULE = "".join(f"def load_the_cache_entry_{number}():\n{BODY}" for number in range(40))
FAR = MODULE.replace("cache", "other") + "def obscure():\n    pass\n"
GENERATED = "".join(f"def {letter * 400}_wrong_cache_entry():\n{BODY}" for letter in "xy")


@pytest.fixture
def localize(stubs, repo):
    files = {f"app/module_{number}.py": MODULE + GENERATED for number in range(60)}
    files["app/far.py"] = FAR
    snapshot = Snapshot(repo=str(repo.path), commit=repo.commit(files))
    issue = "The cache entry is wrong\n" + "длинный журнал\n" * 5000

    async def ask(rerank=True, **more):
        request = LocalizeRequest(snapshot=snapshot, issue=issue, rerank=rerank, **more)
        return await stubs.localization.Localize(request)

    return ask


def choose(messages):
    pattern = r"^(\d+)\. (app/far.py|far.py: obscure)"
    return f"[{re.search(pattern, messages[0]['content'], re.MULTILINE)[1]}]"


async def test_the_model_can_choose_the_last_function_of_the_last_file(localize, model):
    model.script = choose
    response = await localize(top=2)
    found = response.locations
    assert [file.path for file in found.files] == ["app/far.py", "app/module_0.py"]
    assert found.symbols[0].symbol.name == "obscure"
    assert (response.usage.calls, response.warnings) == (2, [])
    assert estimate_tokens(model.prompt(0) + model.prompt(1)) < 20_000
    assert all("JSON array" in model.prompt(number) for number in (0, 1))
    hints = message("user", "hints", locations=found).text
    assert "far.py:81-82 obscure" in hints
    assert "module_0" not in hints


async def test_a_failed_call_keeps_what_came_before_it(localize, model):
    plain = (await localize(rerank=False)).locations
    model.script = ["No idea.", "[61]", failure(400, "no"), "[61]", failure(401, "no")]
    first, second = await localize(), await localize(require_model=True)
    assert (first.locations, first.usage.calls) == (plain, 1)
    assert "so the order is the plain one" in first.warnings[0]
    assert (second.locations.files[0].path, second.usage.calls) == ("app/far.py", 1)
    assert second.locations.symbols == plain.symbols
    assert "so the order of the symbols is the plain one" in second.warnings[0]
    assert "refused the key" in await refusal(localize(require_model=True), "FAILED_PRECONDITION")
