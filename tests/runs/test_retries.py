"""Retries, back-off and the breaker, on a clock that does not really wait."""

import asyncio
import errno

import pytest

from seagent.core import errors
from seagent.runs.attempts import Attempt
from seagent.runs.breaker import MOST_LOST, Breaker
from seagent.runs.faults import Fault, fault_of, stops_the_run
from seagent.runs.retries import GaveUpError, Retries
from seagent.store.blobs import StoreError
from seagent.v1.evaluation_pb2 import Counts, Run
from seagent.v1.records_pb2 import Entry

DOWN, LOST = errors.UnavailableError("down"), errors.AbortedError("lost")
WRONG, STORE = errors.NotFoundError("wrong"), StoreError("the store")
FULL = OSError(errno.ENOSPC, "No space left on device")


class FakeClock:
    def __init__(self):
        self.seconds, self.pauses = 1000.0, []

    def now(self):
        return self.seconds

    async def sleep(self, seconds):
        self.seconds += seconds
        self.pauses.append(seconds)


def retries_of(clock, retries=2, age=0, outage_seconds=900):
    breaker = Breaker(clock, clock.now() - age, outage_seconds)
    return Retries(Run(spec={"retries": retries}), breaker)


def failing(*faults):
    left = list(faults)

    async def step():
        if left:
            raise left.pop(0)
        return "done"

    return step


@pytest.mark.parametrize(
    ("error", "fault", "stops"),
    [
        (DOWN, Fault.OUTAGE, False),
        (STORE, Fault.OUTAGE, True),
        (LOST, Fault.TRANSIENT, False),
        (KeyError("a bug"), Fault.TRANSIENT, False),
        (WRONG, Fault.PERMANENT, False),
        (errors.InvalidInputError("bad"), Fault.PERMANENT, False),
        (errors.NotReadyError("no key"), Fault.PERMANENT, False),
        (FULL, Fault.PERMANENT, True),
        (errors.PullLimitError("429"), Fault.PERMANENT, True),
        (errors.AbortedError(str(errors.PullLimitError("429"))), Fault.TRANSIENT, True),
        (asyncio.CancelledError(), Fault.PERMANENT, False),
    ],
)
def test_what_each_error_means(error, fault, stops):
    assert (fault_of(error), stops_the_run(error, Counts())) == (fault, stops)


@pytest.mark.parametrize(
    ("faults", "terms", "pauses", "ending"),
    [
        ([], {}, [], "done"),
        ([LOST] * 2, {}, [2, 8], "done"),
        ([LOST] * 3, {}, [2, 8], "lost"),
        ([LOST] * 6, {"retries": 6}, [2, 8, 32, 128, 300, 300], "done"),
        ([LOST], {"retries": 0}, [], "lost"),
        ([WRONG], {}, [], "wrong"),
        ([LOST, WRONG], {}, [2], "wrong"),
        # An outage costs no retry for a minute, or for as long as the run had lasted.
        ([DOWN] * 6 + [LOST] * 2, {}, [1, 2, 4, 8, 16, 30, 2, 8], "done"),
        ([DOWN] * 99, {}, [1, 2, 4, 8, 16, 30, 2, 8], "down"),
        ([DOWN] * 99, {"age": 100}, [1, 2, 4, 8, 16, 30, 30, 30, 2, 8], "down"),
        ([DOWN] * 99, {"age": 9999, "outage_seconds": 5}, [1, 2, 4, 2, 8], "down"),
        ([DOWN] * 99, {"outage_seconds": 0}, [2, 8], "down"),
    ],
)
async def test_pauses_and_endings(faults, terms, pauses, ending):
    clock, attempt = FakeClock(), Attempt(Entry(instance_id="a"), 0)
    try:
        ended = await retries_of(clock, **terms).call(failing(*faults), attempt)
    except GaveUpError as error:
        ended = error.verdict.reason
    assert (clock.pauses, ended) == (pauses, ending)
    assert attempt.faults == len(pauses) + (ending != "done")


@pytest.mark.parametrize(
    ("age", "waited", "allowed"),
    [(0, 59, True), (0, 60, False), (500, 499, True), (500, 500, False), (5000, 900, False)],
)
def test_patience_grows_with_the_age_of_the_run(age, waited, allowed):
    clock = FakeClock()
    breaker = Breaker(clock, clock.now() - age - waited, most_seconds=900)
    assert breaker.allows_waiting(waited, since=clock.now() - waited) == allowed


@pytest.mark.parametrize("another_worked", [False, True])
def test_the_breaker_opens_only_if_nothing_worked_during_the_wait(another_worked):
    clock = FakeClock()
    breaker, since = Breaker(clock, clock.now(), 900), clock.now()
    clock.seconds += 60
    if another_worked:
        breaker.record_success()
    assert not breaker.allows_waiting(60, since)
    assert breaker.allows_waiting(0, clock.now()) == another_worked
    breaker.record_success()
    assert breaker.allows_waiting(0, clock.now())


async def test_a_long_try_counts_only_in_part_as_waiting():
    clock = FakeClock()
    step = failing(DOWN, DOWN)

    async def slow():
        clock.seconds += 600
        return await step()

    assert await retries_of(clock, outage_seconds=60).call(slow) == "done"
    assert clock.pauses == [1, 2]


async def test_the_run_stops_only_after_many_losses_in_a_row():
    retries = retries_of(FakeClock(), retries=0, outage_seconds=0)
    for _ in range(2):
        await retries.call(failing())
        for _ in range(MOST_LOST):
            with pytest.raises(GaveUpError):
                await retries.call(failing(DOWN))
    with pytest.raises(errors.UnavailableError, match="50 instances in a row"):
        await retries.call(failing(DOWN))


@pytest.mark.parametrize("error", [STORE, FULL])
async def test_no_instance_is_blamed_for_the_store_or_the_disk(error):
    with pytest.raises(type(error)):
        await retries_of(FakeClock()).call(failing(*[error] * 99))


async def test_a_step_whose_clean_up_fails_is_still_cancelled():
    async def step():
        try:
            await asyncio.Event().wait()
        finally:
            raise DOWN

    task = asyncio.create_task(retries_of(FakeClock()).call(step))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=5)
    assert task.cancelled()


def test_a_failed_start_stops_the_run_only_if_the_agent_has_started_nowhere():
    error = errors.AgentCannotStartError("no glibc")
    so_far = Counts(), Counts(usage={"calls": 1}), Counts(done=1, outcomes={"resolved": 1})
    assert [stops_the_run(error, counts) for counts in so_far] == [True, False, False]
