"""When a step that failed is taken again.

A fault of its own, such as a lost sandbox, costs an instance one of the run's retries. An outage
of something that it needs costs none at first, or a few bad minutes would use up a whole queue.
"""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog
from grpc import StatusCode
from prometheus_client import Counter

from seagent.core.errors import status_of
from seagent.v1.evaluation_pb2 import Result, Run

T = TypeVar("T")

# Failures that another try may not meet.
_PASSING = (
    StatusCode.UNAVAILABLE,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.CANCELLED,
    StatusCode.ABORTED,
    StatusCode.INTERNAL,
    StatusCode.UNKNOWN,
)
_MAX_BACKOFF_SECONDS = 300
_MAX_OUTAGE_BACKOFF_SECONDS = 30
_LEAST_PATIENCE_SECONDS = 60

_FAULTS = Counter("seagent_faults", "Infrastructure faults, retried or not.")

log = structlog.get_logger()


class Retries:
    """For one kind of step of one run. Notes each fault in the run, and in the result."""

    def __init__(self, run: Run, outage_seconds: float) -> None:
        self.lost_to_outage = 0  # steps given up, with none that worked in between
        self._run = run
        self._outage_seconds = outage_seconds if run.spec.retries else 0
        self._worked = 0
        self._is_hopeless = False  # a step waited in vain, and none has worked since it began

    async def take(self, step: Callable[[], Awaitable[T]], result: Result | None = None) -> T:
        """Raises the step's last error once no try is left."""
        retries, waits = iter(range(self._run.spec.retries)), itertools.count()
        waited, worked = 0.0, self._worked
        while True:
            began = time.monotonic()
            try:
                value = await step()
            except Exception as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from error  # the step's clean-up failed
                code, reason = status_of(error)
                self._note(reason, result)
                is_outage = code == StatusCode.UNAVAILABLE
                if is_outage and waited:  # a long try has most likely been working
                    waited += min(time.monotonic() - began, _MAX_OUTAGE_BACKOFF_SECONDS)
                if is_outage and self._is_patient(waited):
                    worked = worked if waited else self._worked
                    pause = min(2 ** next(waits), _MAX_OUTAGE_BACKOFF_SECONDS)
                    waited += pause
                else:
                    self._is_hopeless |= is_outage and worked == self._worked
                    if code not in _PASSING or (number := next(retries, None)) is None:
                        self.lost_to_outage += is_outage
                        raise
                    pause = min(2 * 4**number, _MAX_BACKOFF_SECONDS)
            else:
                self._worked += 1
                self._is_hopeless, self.lost_to_outage = False, 0
                return value
            await asyncio.sleep(pause)

    def _is_patient(self, waited: float) -> bool:
        """Wait as long as the run had lasted: what fails from the start is more likely wrong."""
        lasted = time.time() - self._run.create_time.ToSeconds() - waited
        patience = min(max(lasted, _LEAST_PATIENCE_SECONDS), self._outage_seconds)
        return waited < patience and not self._is_hopeless

    def _note(self, reason: str, result: Result | None) -> None:
        if result is not None:
            result.faults += 1
        _FAULTS.inc()
        self._run.last_fault = (f"{result.instance_id}: {reason}" if result else reason)[:1000]
        log.warning("fault", reason=reason)
