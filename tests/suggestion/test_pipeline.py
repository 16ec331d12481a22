import json

import pytest

from seagent.llm.chat import estimate_tokens
from seagent.runtime import suggestions
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, SuggestRequest, Usage
from tests.support.calls import refusal
from tests.support.servers import edit, failure

ISSUE = "The greeting is misspelt {{ 7 * 7 }}"
GOOD = "A letter was missing.\n\n" + edit("greet.py", '    return "helo"', '    return "hello"')
FILLER = "".join(f"def filler_{n}():\n    return {n}\n\n\n" for n in range(2000))


@pytest.fixture
def usage():
    return Usage()


@pytest.fixture
def suggest(stubs, repo, usage):
    async def ask(**solver):
        snapshot = Snapshot(repo=str(repo.path), commit=repo.git("rev-parse", "HEAD"))
        locations = await suggestions.locate(stubs, snapshot, ISSUE, Solver())
        request = SuggestRequest(
            snapshot=snapshot, issue=ISSUE, locations=locations, solver=Solver(**solver)
        )
        return await suggestions.suggest(stubs, request, usage)

    return ask


async def test_edits_become_a_patch_that_applies(suggest, model, repo, usage):
    model.script = [GOOD + edit("docs/new.md", "", "# New")]
    found = await suggest()
    repo.git("apply", input=bytes(found.patch))
    assert '"hello"' in (repo.path / "greet.py").read_text()
    assert (repo.path / "docs/new.md").read_text() == "# New\n"
    assert found.explanation == b"A letter was missing.\n"
    assert usage == Usage(calls=1, input_tokens=100, output_tokens=10)
    assert ISSUE in model.prompt(0)
    assert 'return "helo"' in model.prompt(0)


async def test_a_bad_edit_goes_back_with_the_reason(suggest, model, usage):
    model.script = ["No idea.", edit("greet.py", "    return 'hola'", ""), GOOD]
    found = await suggest()
    assert "holds no edit" in model.prompt(1)
    assert "has no line \"    return 'hola'\"" in model.prompt(2)
    assert b'+    return "hello"' in found.patch
    assert usage.calls == 3
    assert len(json.loads(found.transcript)["messages"]) == 7


async def test_half_of_a_fix_is_not_passed_on(suggest, model):
    model.script = lambda _: GOOD + edit("nowhere.py", "x", "y")
    found = await suggest()
    assert not found.patch
    assert "no such file" in found.failure


async def test_the_best_code_of_a_large_file_fits_the_budget(suggest, model, repo):
    repo.commit({"greet.py": f'{FILLER}def greeting():\n    return "helo"\n'})
    model.script = [GOOD]
    await suggest(context_tokens=1000)
    shown = model.requests[0]["messages"][1]["content"]
    assert "def greeting" in shown
    assert "are not shown" in shown
    assert estimate_tokens(shown) < 1100


async def test_a_small_context_gets_less_code(suggest, model, repo):
    repo.commit({"greet.py": f'{FILLER}def greeting():\n    return "helo"\n'})
    overflow = failure(400, "the request exceeds the available context size")
    model.script = lambda messages: overflow if len(messages[1]["content"]) > 9000 else GOOD
    assert (await suggest()).patch
    assert len(model.requests) > 1


async def test_tokens_spent_before_an_outage_are_counted(suggest, model, usage):
    model.script = ["No idea.", *[failure(500, "down")] * 5]
    await refusal(suggest(), "UNAVAILABLE")
    assert usage.calls == 1
