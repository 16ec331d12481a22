"""How long an outage is waited for. Without that, a few bad minutes would use up a whole queue."""

import math

from seagent.runs.clock import Clock
from seagent.runs.faults import MAX_OUTAGE_PAUSE_SECONDS

MOST_LOST = 50  # steps in a row. Then the run stops, and the rest wait for it to be resumed.
_LEAST_PATIENCE_SECONDS = 60


class Breaker:
    """A circuit breaker for one kind of step of one run. While it is open, nobody waits."""

    def __init__(self, clock: Clock, run_began: float, most_seconds: float) -> None:
        self.clock = clock
        self._run_began = run_began
        self._most_seconds = most_seconds
        self._last_success = -math.inf
        self._is_open = False
        self._lost = 0

    def record_success(self) -> None:
        self._last_success, self._is_open, self._lost = self.clock.now(), False, 0

    def record_loss(self) -> bool:
        """Note that a step was given up in an outage. Return True if the run should stop."""
        self._lost += 1
        return self._lost > MOST_LOST

    def allows_waiting(self, waited: float, since: float) -> bool:
        """Wait as long as the run had lasted: what fails from the start is more likely wrong."""
        lasted = self.clock.now() - self._run_began - waited
        patience = min(max(lasted, _LEAST_PATIENCE_SECONDS), self._most_seconds)
        if waited >= patience and self._last_success <= since:  # nothing has worked meanwhile
            self._is_open = True
        return waited < patience and not self._is_open


class Wait:
    """One step's wait for the end of an outage."""

    def __init__(self, breaker: Breaker) -> None:
        self._breaker = breaker
        self._seconds = self._since = self._woke = 0.0

    def goes_on(self) -> bool:
        """Call this after each try that met the outage."""
        now = self._breaker.clock.now()
        if self._seconds:  # a long try has most likely been working, so not all of it counts
            self._seconds += min(now - self._woke, MAX_OUTAGE_PAUSE_SECONDS)
        else:
            self._since = now
        return self._breaker.allows_waiting(self._seconds, self._since)

    async def sleep(self, seconds: float) -> None:
        await self._breaker.clock.sleep(seconds)
        self._seconds += seconds
        self._woke = self._breaker.clock.now()
