"""Takes a run's pending attempts to their results, whatever its kind."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

import structlog
from prometheus_client import Counter

from seagent.core.errors import NotReadyError
from seagent.core.messages import enum_name
from seagent.runs.attempts import Attempt
from seagent.runs.counts import count_outcome
from seagent.runs.kinds import Workflow
from seagent.runs.scheduler import Scheduler
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import Outcome

_INSTANCES = Counter("seagent_instances", "Instances finished.", ["outcome", "cached"])

log = structlog.get_logger()


async def run_attempts(
    scheduler: Scheduler,
    workflow: Workflow,
    pending: Sequence[Attempt],
    store: Callable[[Result], Awaitable[None]],
    resumed: bool = False,
) -> None:
    """Keep the run's counts current while the attempts are made."""
    run, retries, unstarted = scheduler.run, scheduler.retries(), []

    async def make(attempt: Attempt) -> None:
        structlog.contextvars.bind_contextvars(instance_id=attempt.instance_id)
        if result := await workflow.attempt(attempt):
            await retries.call(lambda: store(result), attempt)
            count_outcome(run.counts, result)
            outcome = enum_name(Outcome, result.verdict.outcome)
            _INSTANCES.labels(outcome, str(result.cached).lower()).inc()
            log.info("finished", outcome=outcome)
            await workflow.release(result)
        else:
            unstarted.append(attempt)
        scheduler.under_way.release_on_behalf_of(attempt)

    log.info("run started", pending=len(pending), total=run.counts.total)
    await retries.call(lambda: workflow.prepare(pending, resumed and bool(pending)))
    try:
        async with asyncio.TaskGroup() as tasks:
            for attempt in pending:  # a task only once it may start, to bound the memory
                await scheduler.under_way.acquire_on_behalf_of(attempt)
                tasks.create_task(make(attempt))
    except ExceptionGroup as group:  # the first error has cancelled the other attempts
        raise group.exceptions[0] from None
    if unstarted:
        raise NotReadyError(
            f"its budget of ${run.spec.max_cost:g} is spent. Resume it with a higher --run-budget"
        )
