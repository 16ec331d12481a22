import json
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.solvers.tools.text import text_calls
from tests.support.calls import refusal
from tests.support.scripts import OVERFLOW
from tests.support.servers import call, edit, failure

FIX = call("edit", path="greet.py", search='return "helo"', replace='return "hello"')
SUBMIT = call("submit", explanation="A letter was missing.")
TEXT_FIX = (
    "Here.\n<edit>\n" + edit("greet.py", '    return "helo"', '    return "hello"') + "</edit>"
)


@pytest.fixture
def agent(suggest):
    return partial(suggest, strategy="STRATEGY_AGENT")


def answers(model):
    return [request["messages"][-1]["content"] for request in model.requests[1:]]


async def test_it_starts_from_the_locations_and_its_changes_are_the_patch(agent, model, repo):
    look = call("search", query="greeting") | {"reasoning_content": "Hm."}
    model.script = [
        look,
        call("bash", command="cat greet.py >greet.pyc; wc -l greet.pyc"),
        FIX,
        SUBMIT,
    ]
    found = await agent()
    assert "greet.py:1-2 greeting" in model.prompt(0)
    assert answers(model)[1:] == [
        "Exit status 0.\n2 greet.pyc",
        'Edited greet.py.\n1\tdef greeting():\n2\t    return "hello"',
    ]
    repo.git("apply", input=bytes(found.patch))
    assert repo.git("status", "--porcelain") == "M greet.py"
    assert found.explanation == b"A letter was missing.\n\nLeft out of the patch: greet.pyc.\n"
    for earlier, later in pairwise(request["messages"] for request in model.requests):
        assert later[: len(earlier)] == earlier
    assert model.requests[1]["messages"][2]["reasoning_content"] == "Hm."
    step = json.loads(found.trajectory)["steps"][2]
    assert step["tool_calls"][0]["arguments"] == {"query": "greeting"}
    assert (
        step["observation"]["results"][0]["source_call_id"] == step["tool_calls"][0]["tool_call_id"]
    )


async def test_troubles_are_put_into_words(agent, model):
    troubles = {
        "must be a JSON object": call("bash", '{"command": "ls'),
        "timed out": call("bash", command="sleep 600"),
        "no tool fly": call("fly"),
        "3,000 bytes of binary data": call("bash", command="head -c 3000 /dev/urandom"),
        "no complete tool call": "Let me think.",
        "cwd (there is no such argument)": call("bash", command="ls", cwd="/"),
        "has lines 1-2": call("view", path="greet.py", start=3, end=None),
        "timeout (Input should be a valid integer": call("bash", command="ls", timeout="soon"),
        "Is a directory": call("view", path="."),
        "The shell ended": call("bash", command="exit 3"),
        "at lines 1, 1, 1, 2, 2": call("edit", path="greet.py", search="e", replace="b"),
        "No such file": call("edit", path="'; nowhere", search="a", replace="b"),
        "has no line": call("edit", path="greet.py", search="absent", replace="b"),
    }
    model.script = [*troubles.values(), FIX, SUBMIT]
    assert (await agent(command_seconds=1)).patch
    for words, answer in zip(troubles, answers(model), strict=False):
        assert words in answer
    assert model.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize("asked", [True, False])
async def test_a_model_without_tool_calls_writes_them_as_text(agent, model, asked):
    refusing = [] if asked else [failure(400, "this model does not support tools")]
    model.script = [
        *refusing,
        TEXT_FIX,
        '<view start="2">greet.py</view>',
        "<bash timeout=5>\nls\n</bash>\nb.py\n<submit>x</submit>",
        "<submit>Done.</submit>",
    ]
    found = await agent(text_tools=asked)
    assert (b'+    return "hello"' in found.patch, found.explanation) == (True, b"Done.\n")
    assert answers(model)[-2] == '2\t    return "hello"'
    assert "tools" not in model.requests[-1]
    assert "<bash>" in model.requests[-1]["messages"][0]["content"]


async def test_a_full_context_loses_old_output_and_then_old_steps(agent, model):
    steps = [call("bash", command=f"seq -f {name}%g 500") for name in "abc"]
    model.script = [FIX, *steps, OVERFLOW, OVERFLOW, OVERFLOW, SUBMIT]
    assert (await agent()).patch
    marks = "-f a", "a500", "c500", "first 2 steps"
    assert [[mark in json.dumps(each) for mark in marks] for each in model.requests[4:7]] == [
        [True, True, True, False],
        [True, False, True, False],
        [False, False, True, True],
    ]


async def test_it_starts_with_the_likeliest_code_unless_that_does_not_fit(agent, model):
    model.script = [OVERFLOW, SUBMIT]
    await agent()
    assert ['2\t    return "helo"' in model.prompt(n) for n in (0, 1)] == [True, False]
    assert "The greeting is misspelt" in model.prompt(1)


async def test_it_is_told_its_folder_tests_and_budget(agent, model, repo):
    repo.commit({"go.mod": ""})
    model.script = ["Hm.", "Hm.", *[call("bash", command="pwd")] * 8]
    await agent(max_steps=10, max_cost=2)
    said = answers(model)
    for words in ("relative paths", "go.mod, greet.py", "go test", "10 replies, $2 and 3600"):
        assert words in model.prompt(0)
    assert ["<bash" in each for each in said[:2]] == [False, True]
    assert [each.partition("[")[2] for each in said[6:]] == [
        "",
        "Your budget is nearly spent, with 2 replies left. Finish, and submit.]",
        "Your next reply is your last.]",
    ]


@pytest.mark.parametrize(
    ("limit", "then", "words"),
    [
        ({"max_steps": 2}, call("bash", command="true"), "the step limit of 2"),
        ({"max_cost": 0.0003}, call("bash", command="true"), "the cost limit of $0.0003"),
        ({"max_seconds": 1}, call("bash", command="sleep 1"), "the time limit"),
        ({}, "Hm.", "4 replies in a row"),
        ({}, {"refusal": "No."}, "refusal"),
        ({}, OVERFLOW, "a full context"),
    ],
)
async def test_at_a_limit_it_hands_in_what_it_has(agent, model, limit, then, words):
    model.script = [FIX, *[then] * 9]
    found = await agent(**limit)
    assert b"hello" in found.patch
    assert words in found.explanation.decode()


async def test_a_generation_that_the_server_rejects_is_asked_for_again(agent, model):
    rejected = failure(400, "the tool call did not parse", "tool_use_failed")
    model.script = [rejected, FIX, rejected, SUBMIT]
    assert (await agent()).explanation == b"A letter was missing.\n"
    assert all("tools" in request for request in model.requests)


async def test_reasoning_goes_back_without_a_call_too(agent, model):
    model.script = [FIX, {"content": "Done, I think.", "reasoning_content": "Hm."}, SUBMIT]
    await agent()
    assert model.requests[-1]["messages"][-2]["reasoning_content"] == "Hm."


async def test_a_refused_request_loses_no_fix_and_blames_no_model(agent, model, found):
    refused = failure(400, "the history of tool calls displeases us")
    model.script = [call("bash", command="ls"), refused]
    await refusal(agent(), "FAILED_PRECONDITION")
    model.script = [FIX, refused]
    assert b"hello" in (await agent()).patch
    assert "displeases" in found.warnings[0]


async def test_an_outage_is_no_answer_but_has_a_trajectory(agent, model, found):
    model.script = [FIX, *[failure(503, "down")] * 5]
    await refusal(agent(), "UNAVAILABLE")
    assert (found.patch, len(json.loads(found.trajectory)["steps"])) == (b"", 3)


@given(st.text("ab<>/\n ", max_size=20), st.sampled_from(["bash", "view", "search", "submit"]))
def test_a_text_call_keeps_its_argument(argument, tool):
    (found,) = text_calls(f"Use <bash> here.\n<{tool}>\n{argument}\n</{tool}>\nafter")
    assert (found.tool, *found.arguments.values()) == (tool, argument.strip())
