"""Runs that share a limit on sandboxes."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from seagent import stack
from seagent.core.settings import load_settings
from seagent.runs.capacity import Capacity
from seagent.v1 import evaluation_pb2 as pb
from tests.support.calls import eventually
from tests.support.tasks import create, outcomes, row


async def test_a_later_run_gets_its_share_as_places_come_free(spec_of, tmp_path):
    def gated(name):
        wait = f"touch {tmp_path}/in-{name}; until [ -e {tmp_path}/go-{name} ]; do sleep 0.05; done"
        return row(name, before=wait)

    def entered():
        return {path.name.removeprefix("in-") for path in tmp_path.glob("in-*")}

    names = {run: [f"{run}{number}" for number in range(4)] for run in "ab"}
    wide = pb.Parallelism(grading=4)
    specs = [await spec_of(*map(gated, each), parallelism=wide) for each in names.values()]
    async with stack.embedded(load_settings(sandbox="local", max_sandboxes=2)) as stubs:
        runs = [await create(stubs, specs[0])]
        await eventually(lambda: entered() == {"a0", "a1"})
        runs.append(await create(stubs, specs[1]))
        for leaving, coming in [("a0", "b0"), ("a1", "a2"), ("b0", "b1")]:
            expected = entered() | {coming}
            (tmp_path / f"go-{leaving}").touch()
            await eventually(lambda: len(entered()) >= len(expected))  # noqa: B023
            assert entered() == expected
        for name in (*names["a"], *names["b"]):
            (tmp_path / f"go-{name}").touch()
        for run in runs:
            assert list((await outcomes(stubs, run)).values()) == ["resolved"] * 4


@given(st.lists(st.sampled_from("abc") | st.integers(0, 20), max_size=40), st.integers(1, 4))
def test_no_place_is_lost_or_made_whoever_gives_up(events, most):
    """A letter asks for a place for that run, and a number cancels an earlier request."""

    async def play():
        capacity, holding, tasks = Capacity(most), [], []

        async def hold(run_id):
            async with capacity.place(run_id):
                holding.append(run_id)
                try:
                    await asyncio.Event().wait()
                finally:
                    holding.remove(run_id)

        for event in events:
            if isinstance(event, str):
                tasks.append(asyncio.create_task(hold(event)))
            elif tasks:
                tasks.pop(event % len(tasks)).cancel()
            await asyncio.sleep(0)
            assert len(holding) <= most
        for _ in range(5):
            await asyncio.sleep(0)
        assert len(holding) == min(most, len(tasks))

    asyncio.run(play())
