from tests.support.servers import edit, failure

TESTS = """from greet import greeting
def test_is_text(): assert isinstance(greeting(), str)
def test_broken_anyway(): assert False
"""
CHECKS = """<reproduction>
```bash
grep -q hello greet.py || { echo ISSUE REPRODUCED; exit 1; }
```
</reproduction>
<regression>python -m pytest --disable-plugin-autoload -p no:cacheprovider tests</regression>"""


def returning(value):
    return "Why.\n\n" + edit("greet.py", '    return "helo"', f"    return {value}")


async def test_tests_outvote_wrong_and_harmful_candidates(suggest, model, repo):
    repo.commit({"tests/test_greet.py": TESTS})
    wrong, harmful, right = returning('"hi"'), returning('["hello"]'), returning('"hello"')
    model.script = [wrong, wrong, harmful, harmful, right, CHECKS]
    found = await suggest(samples=5)
    assert b'+    return "hello"' in found.patch
    assert b"passes the reproduction; new test failures: 0" in found.explanation
    assert (
        b"Candidate 2, with 2 of the votes: passes the reproduction; new test failures: 1"
        in found.trajectory
    )
    assert "- tests/test_greet.py" in model.prompt(5)


async def test_without_a_usable_test_the_vote_decides_and_layout_does_not_split_it(suggest, model):
    crashes = "<reproduction>python -c 'import nowhere'</reproduction>"
    model.script = [returning("1"), returning("'a'"), returning('"a"  # same'), crashes, crashes]
    found = await suggest(samples=3)
    assert b"+    return 'a'" in found.patch
    assert "No module named 'nowhere'" in model.prompt(4)


async def test_unanimous_candidates_need_no_tests(suggest, model):
    model.script = [returning("1")] * 3
    assert (await suggest(samples=3)).usage.calls == 3


async def test_sampling_stops_at_the_cost_limit(suggest, model):
    model.script = [returning("1"), returning("2")]
    found = await suggest(samples=9, max_cost=0.0003)
    assert (found.usage.calls, b"return 1" in found.patch) == (2, True)


async def test_a_test_that_deletes_the_checkout_costs_no_candidate(suggest, model):
    wrecks = """<reproduction>
    grep -q helo greet.py || rm -rf "$PWD"; echo ISSUE REPRODUCED; exit 1</reproduction>"""
    model.script = [returning("1"), returning("2"), wrecks, wrecks]
    assert b"+    return 1" in (await suggest(samples=2)).patch


async def test_a_refused_request_loses_no_candidate(suggest, model):
    fix = edit("greet.py", '    return "helo"', '    return "hello"')
    model.script = [fix, edit("other.py", "", "a = 1"), *[failure(400, "no more")] * 2]
    found = await suggest(samples=3)
    assert (b"hello" in found.patch, len(found.warnings)) == (True, 2)
