import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seagent.v1.comparison_pb2 import Leaderboard
from seagent.web.patches import patch_lines
from seagent.web.plots import score_against_cost
from seagent.web.trajectories import steps


def test_a_removed_line_is_not_taken_for_a_header():
    patch = b"--- a/x\n+++ b/x\n@@ -1,2 +1 @@\n--- sql\n same\n--- a/y\n"
    kinds = [kind for _, kind in patch_lines(patch, len(patch))]
    assert kinds == ["file", "file", "hunk", "removed", "", "file"]


@given(
    st.lists(st.sampled_from(["@@ -1 +1,2 @@", "--- a", "+", "-", "\\", "", "\r", "é"]), min_size=1)
)
def test_a_patch_is_shown_whole(lines):
    patch = "".join(f"{line}\n" for line in lines).encode()
    assert [line for line, _ in patch_lines(patch, len(patch))] == lines


@pytest.mark.parametrize("data", [b"", b"[]", b'{"steps": [3]}', b'{"steps": [{"tool_calls": 1}]}'])
def test_a_trajectory_in_another_form_has_no_steps(data):
    assert steps(data) is None


def test_every_step_is_on_some_page_with_all_its_calls_and_its_cost():
    calls = [{"function_name": name, "arguments": {"path": "a"}} for name in ("view", "edit")]
    metrics = {"prompt_tokens": 1200, "completion_tokens": 30, "cost_usd": 0.0125}
    step = {"source": "agent", "tool_calls": calls, "metrics": metrics}
    page = steps(json.dumps({"steps": [step | {"message": n} for n in range(1001)]}).encode(), 11)
    (last,) = page.items
    assert (page.pages, page.skipped, last.said) == (11, 1000, [("Message", "1000")])
    assert last.calls == [("view", "path: a"), ("edit", "path: a")]
    assert last.usage == "1,200 in, 30 out, $0.0125"


@given(st.lists(st.tuples(st.floats(-50, 50), st.floats(0, 1e4)), min_size=2, max_size=8))
def test_every_run_is_inside_the_plot(runs):
    board = Leaderboard()
    for score, cost in runs:
        usage = {"calls": 1, "priced_calls": 1, "cost": cost}
        interval = {"value": score, "low": score - 0.1, "high": score + 0.1}
        board.standings.add(score=interval, results=3, side={"totals": {"usage": usage}})
    plot = score_against_cost(board)
    places = [place for point in plot.points for place in (point.x, point.y, *point.ends)]
    assert all(-1e-6 <= place <= 1 + 1e-6 for place in places)
    assert len(plot.x_ticks) <= 5 and 2 <= len(plot.y_ticks) <= 8
