"""Takes a step again after a fault. faults.py says which, and breaker.py for how long."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from prometheus_client import Counter
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from seagent.core.errors import AbortedError, UnavailableError, status_of
from seagent.runs import faults
from seagent.runs.attempts import Attempt
from seagent.runs.breaker import MOST_LOST, Breaker, Wait
from seagent.runs.faults import Fault, fault_of
from seagent.v1.evaluation_pb2 import Run
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR, Verdict

T = TypeVar("T")

_FAULTS = Counter("seagent_faults", "Infrastructure faults, retried or not.")

log = structlog.get_logger()


class GaveUpError(AbortedError):
    """A step has no try left. Its attempt ends as infra_error, and the run goes on."""

    @property
    def verdict(self) -> Verdict:
        return Verdict(outcome=OUTCOME_INFRA_ERROR, reason=str(self))


class Retries:
    """For one kind of step of one run. Notes each fault in the run, and in the attempt."""

    def __init__(self, run: Run, breaker: Breaker) -> None:
        self._run = run
        self._breaker = breaker

    async def call(self, step: Callable[[], Awaitable[T]], attempt: Attempt | None = None) -> T:
        """Raises GaveUpError, or another error if the whole run should stop."""
        wait = Wait(self._breaker)
        through_outage = AsyncRetrying(
            retry=retry_if_exception(lambda e: fault_of(e) is Fault.OUTAGE and wait.goes_on()),
            wait=faults.OUTAGE_BACKOFF,
            sleep=wait.sleep,
            reraise=True,
        )
        with_retries = AsyncRetrying(
            retry=retry_if_exception(lambda e: fault_of(e) is not Fault.PERMANENT),
            stop=stop_after_attempt(1 + self._run.spec.retries),
            wait=faults.RETRY_BACKOFF,
            sleep=self._breaker.clock.sleep,
            reraise=True,
        )
        try:
            value: T = await with_retries(through_outage, self._try, step, attempt)
        except Exception as error:
            reason = status_of(error)[1]
            if faults.stops_the_run(error, self._run.counts):
                raise
            if fault_of(error) is Fault.OUTAGE and self._breaker.record_loss():
                problem = f"{MOST_LOST} instances in a row met an outage: {reason}"
                raise UnavailableError(problem) from None
            raise GaveUpError(reason) from None
        self._breaker.record_success()
        return value

    async def _try(self, step: Callable[[], Awaitable[T]], attempt: Attempt | None) -> T:
        try:
            return await step()
        except Exception as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error  # the step's clean-up failed
            reason = status_of(error)[1]
            _FAULTS.inc()
            log.warning("fault", reason=reason)
            if attempt:
                attempt.faults += 1
                reason = f"{attempt.instance_id}: {reason}"
            self._run.last_fault = reason[:1000]
            raise
