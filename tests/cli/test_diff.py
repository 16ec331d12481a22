import pytest
from scipy.stats import binomtest

from seagent.reports.comparisons import markdown
from seagent.reports.leaderboards import cost_per_attempt
from seagent.runs.comparing import compare
from seagent.runs.pairing import Finished
from seagent.runs.ranking import rank
from seagent.stats import holm
from seagent.v1 import evaluation_pb2 as pb
from tests.support.commands import seagent, seagent_json, served, write_jsonl
from tests.support.pages import MARKUP, question_runs
from tests.support.repos import new_file_patch
from tests.support.tasks import FIX, row


@pytest.fixture
def graded(repo, tmp_path):
    def run(name, resolved, ids="abcdefgh", *options, status=0, broken=""):
        rows = [
            row(
                each,
                repo.path if each < "c" else "owner/name",
                "gone" if each in broken else "main",
            )
            for each in ids
        ]
        patches = {each: FIX if each in resolved else new_file_patch("x", "x") for each in ids}
        predictions = [{"instance_id": each, "model_patch": patches[each]} for each in ids]
        seagent(
            *("run", "--run-id", name, "--sandbox=local", "--retries=0", *options),
            *("--dataset", write_jsonl(tmp_path / "d.jsonl", rows)),
            *("--predictions", write_jsonl(tmp_path / "p.jsonl", predictions)),
            status=status,
        )

    return run


def test_two_runs_are_paired_by_id(graded):
    graded("old", "ab")
    graded("new", "bcdefi", "abcdefgi", "--timeout=99")
    with served("all", "--sandbox=local") as server:
        found = seagent_json("diff", "old", "new", "--server", server.address)
    measure = found["measures"][0]
    assert (measure["name"], measure["gained"], measure["lost"]) == (
        "resolved",
        list("cdef"),
        ["a"],
    )
    overall = measure["overall"]
    assert (overall["pairs"], overall["change"]["value"]) == (7, pytest.approx(3 / 7))
    assert overall["p_value"] == pytest.approx(binomtest(4, 5).pvalue)
    assert [(each["gained"], each["lost"]) for each in measure["repos"]] == [(0, 1), (4, 0)]
    assert (found["before"]["only_here"], found["after"]["only_here"]) == (["h"], ["i"])
    assert "timeout seconds differs: 1800, then 99" in found["warnings"]
    assert found["warnings"][0].startswith("dataset revision differs")

    assert "It could be chance" in seagent("diff", "old", "new", "--fail-on-regression").stdout
    assert "fell by 42.9" in seagent("diff", "new", "old", "--fail-on-regression", status=1).stderr
    seagent("diff", "new", "old", "--fail-on-regression", "--alpha=0.05")


def test_a_fault_is_no_loss_but_cannot_pass_a_gate(graded):
    graded("old", "ab", "ab")
    graded("new", "ab", "ab", broken="b", status=1)
    found = seagent_json("diff", "old", "new", "--fail-on-regression", status=1)
    assert (found["after"]["faults"], found["measures"][0]["lost"]) == (["b"], [])
    assert seagent("diff", "old", "new").stdout.startswith("new has 1 infrastructure fault")


def test_localization_runs(demo):
    run = "run", "--dataset", demo / "tasks.jsonl", "--stop-after=localize"
    seagent(*run, "--run-id=all")
    seagent(*run, "--run-id=tests", "--source-folder=tests")
    first, *others = seagent_json("diff", "all", "tests")["measures"]
    assert (first["name"], len(first["lost"]), len(others)) == ("files_acc@1", 3, 7)


def test_question_runs(graded, model, tmp_path):
    question_runs(tmp_path, model)
    found = seagent_json("diff", "asked", "again")
    gained = {each["name"]: each["gained"] for each in found["measures"] if each["headline"]}
    assert gained == {n: [f"wrong {MARKUP}"] for n in ("correct", "all_facts", "no_hallucinations")}
    totals = [found[side]["totals"] for side in ("before", "after")]
    assert [(t["missing_facts"], t["hallucinations"]) for t in totals] == [(1, 1), (0, 0)]
    written = seagent("diff", "asked", "again", "--markdown").stdout
    assert "| Judged correct | 2 | 50.0 (9.5 to 90.5) |" in written
    assert r"- wrong \<img" in written
    graded("patches", "a", "a")
    assert "a questions run" in seagent("diff", "asked", "patches", status=2).stderr


def finished(outcomes, stop_after=pb.STAGE_GRADE, name="", **provenance):
    """Each id's attempts are letters: resolved, the same with no strict verdict, unresolved..."""
    results = {
        "r": {"verdict": {"outcome": "OUTCOME_RESOLVED"}, "strict_resolved": True},
        "?": {"verdict": {"outcome": "OUTCOME_RESOLVED"}},
        "u": {"verdict": {"outcome": "OUTCOME_UNRESOLVED"}, "strict_resolved": False},
        "n": {"verdict": {"outcome": "OUTCOME_NO_GENERATION"}, "strict_resolved": False},
        "-": {},
    }
    ranks = {"files": [{"rank": 1}]}
    return Finished(
        pb.Run(
            run_id=name,
            kind=pb.RUN_KIND_SWE_BENCH,
            spec={"stop_after": stop_after},
            provenance=provenance,
        ),
        [
            pb.Result(instance_id=str(n), sample=sample, gold_ranks=ranks, **results[letter])
            for n, letters in enumerate(outcomes)
            for sample, letter in reversed(list(enumerate(letters)))
        ],
    )


def test_more_attempts_of_an_equal_solver_are_no_gain():
    thrice = ["ruu", "uru", "uur"] * 20
    found = compare(finished([each[0] for each in thrice]), finished(thrice))
    assert (found.measures[0].overall.gained, found.measures[0].overall.p_value) == (0, 1)
    assert "only as many as both have" in found.warnings[0]
    assert "p is from the exact sign test" in markdown(found)
    same = compare(finished(["uuu", "rrr"]), finished(["uur", "urr"])).measures[0].overall
    assert (same.gained, same.lost, same.after.value) == (1, 1, 0.5)


def test_no_rate_is_taken_over_the_failures_alone():
    found = compare(finished("??uu"), finished("rrru"))
    assert "strict_resolved" not in [measure.name for measure in found.measures]
    assert "strict verdict is not known for 0, 1" in found.warnings[0]
    found = compare(finished("--nn", pb.STAGE_SUGGEST), finished("rrru"))
    assert {measure.name[:9] for measure in found.measures} == {"files_acc"}
    assert not found.warnings


def test_a_warning_shows_what_differs():
    def warnings(key, old, new):
        return compare(finished("r", **{key: old}), finished("r", **{key: new})).warnings

    assert warnings("context", "none", "") == ["context differs: none, then not set"]
    assert warnings("dataset", "lite, verified", "verified, lite") == []
    old, new = (f"{'folder/' * 20}{name}.jsonl" for name in ("old", "new"))
    assert warnings("dataset", old, new) == [f"dataset differs: {old}, then {new}"]


def test_patches_made_elsewhere_are_not_said_to_be_free():
    assert "$0" not in markdown(compare(finished("r"), finished("u")))


def test_three_runs_make_a_leaderboard(graded):
    graded("none", "")
    graded("best", "abcdefgh", "abcdefghi")
    graded("some", "abc")
    runs = "diff", "none", "best", "some"
    board = seagent_json(*runs)
    assert (board["measure"], board["ids"]) == ("resolved", 8)
    assert [
        (each["side"]["run_id"], each["rank"], each["score"]["value"], each["ahead_of"])
        for each in board["standings"]
    ] == [("best", 1, 1, ["none"]), ("some", 1, 3 / 8, []), ("none", 2, 0, [])]
    said = seagent(*runs).stdout
    assert said.startswith("1 in best but not in every run, left out of every score: i")
    assert "No run is significantly ahead of best or some." in said
    written = seagent(*runs, "--markdown", "--measure=Strict_Resolved").stdout
    assert "| some | 1 | 37.5 (13.7 to 69.4) | unknown | no run |" in written
    assert "ranked by resolved, strict_resolved" in seagent(*runs, "--measure=x", status=2).stderr
    assert "two runs" in seagent(*runs, "--fail-on-regression", status=2).stderr


def test_a_lead_must_survive_the_correction_for_many_pairs():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    best, worst, between = (finished(each, name=each) for each in ("r" * 6, "u" * 6, "rrruuu"))
    assert [each.rank for each in rank([worst, best], "").standings] == [1, 2]  # p is 1/32
    assert [each.rank for each in rank([worst, best, between], "").standings] == [1, 1, 1]


def test_a_leaderboard_counts_equal_attempts_and_their_cost():
    runs = [finished(["ur", "rr"], name="twice"), finished("ur", name="once")]
    for result in (each for attempts in runs[0].results.values() for each in attempts):
        result.usage.calls, result.usage.priced_calls, result.usage.cost = 1, 1, 0.25
    board = rank(runs, "")
    assert [each.score.value for each in board.standings] == [0.5, 0.5]
    assert list(map(cost_per_attempt, board.standings)) == [0.25, None]
