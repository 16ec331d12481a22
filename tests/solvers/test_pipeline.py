import json

from seagent.llm.prompts import estimate_tokens
from seagent.solvers.excerpts import code_by_score
from seagent.v1.localization_pb2 import Locations
from tests.support.calls import refusal
from tests.support.servers import edit, failure

GOOD = "A letter was missing.\n\n" + edit("greet.py", '    return "helo"', '    return "hello"')
FILLER = "".join(f"def filler_{n}():\n    return {n}\n\n\n" for n in range(2000))


async def test_edits_become_a_patch_that_applies(suggest, model, repo):
    model.script = [GOOD + edit("docs/new.md", "", "# New")]
    found = await suggest()
    repo.git("apply", input=bytes(found.patch))
    assert '"hello"' in (repo.path / "greet.py").read_text()
    assert (repo.path / "docs/new.md").read_text() == "# New\n"
    assert found.explanation == b"A letter was missing.\n"
    assert (found.usage.calls, found.usage.input_tokens, found.usage.output_tokens) == (1, 100, 10)
    assert "{{ 7 * 7 }}" in model.prompt(0)
    assert 'return "helo"' in model.prompt(0)


async def test_a_bad_edit_goes_back_with_the_reason(suggest, model):
    model.script = ["No idea.", edit("greet.py", "    return 'hola'", ""), GOOD]
    found = await suggest()
    assert "holds no edit" in model.prompt(1)
    assert "has no line \"return 'hola'\"" in model.prompt(2)
    assert b'+    return "hello"' in found.patch
    assert found.usage.calls == 3
    assert len(json.loads(found.trajectory)["steps"]) == 7


async def test_good_edits_are_kept_and_never_applied_twice(suggest, model):
    good = edit("greet.py", "def greeting():", "# Says hello.\ndef greeting():")
    bad = edit("greet.py", "return 'helo'", "")
    model.script = [f"Why.\n\n{good}{bad}", good + bad, GOOD]
    found = await suggest()
    assert "edit 2, in greet.py" in model.requests[2]["messages"][-1]["content"]
    assert "Give only those that failed" in model.prompt(1)
    assert (found.patch.count(b"+# Says"), found.patch.count(b'"hello"')) == (1, 1)
    assert found.explanation == b"Why.\n"


def test_unlikely_code_is_not_shown_however_much_room_there_is():
    scores = {"sure": 0.9, "short": 0.05, "long": 0.049, "unlikely": 0.001}
    texts = {path: FILLER if path in ("sure", "long") else "x\n" for path in scores}
    files = [{"path": path, "score": score} for path, score in scores.items()]
    shown = code_by_score(texts, Locations(files=files), 60_000)
    assert [each.path for each in shown] == ["sure", "short"]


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


async def test_tokens_spent_before_an_outage_are_counted(suggest, model, found):
    model.script = ["No idea.", *[failure(500, "down")] * 5]
    await refusal(suggest(), "UNAVAILABLE")
    assert found.usage.calls == 1


async def test_a_file_can_be_deleted(suggest, model, repo):
    (repo.path / "greet.py").chmod(0o755)
    repo.commit({})
    model.script = ["Unused.\n\ngreet.py\n<<<<<<< DELETE\n"]
    repo.git("apply", input=bytes((await suggest()).patch))
    assert repo.git("status", "--porcelain") == "D greet.py"


async def test_a_cut_reply_is_asked_for_again_and_a_refusal_is_not(suggest, model):
    model.script = [{"content": GOOD, "finish_reason": "length"}, {"refusal": "I will not."}]
    found = await suggest()
    assert "cut off" in model.prompt(1)
    assert (found.patch, "refused" in found.failure) == (b"", True)
