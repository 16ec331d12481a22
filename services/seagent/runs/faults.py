"""What each kind of error means for retrying, and how long to pause before the next try."""

from enum import Enum, auto

from grpc import StatusCode
from tenacity import wait_exponential

from seagent.core.errors import (
    blames_the_model,
    is_disk_full,
    is_failed_start,
    is_pull_limit,
    status_of,
)
from seagent.store.blobs import StoreError
from seagent.v1.evaluation_pb2 import Counts

MAX_OUTAGE_PAUSE_SECONDS = 30
OUTAGE_BACKOFF = wait_exponential(max=MAX_OUTAGE_PAUSE_SECONDS)  # 1, 2, 4... seconds
RETRY_BACKOFF = wait_exponential(multiplier=2, exp_base=4, max=300)  # 2, 8, 32... seconds


class Fault(Enum):
    OUTAGE = auto()  # something shared is down: it is waited out, and only then costs retries
    TRANSIENT = auto()  # another try may not meet it: it costs one of the run's retries
    PERMANENT = auto()


_FAULTS = {
    StatusCode.UNAVAILABLE: Fault.OUTAGE,
    StatusCode.UNIMPLEMENTED: Fault.OUTAGE,  # during an upgrade, an older replica may answer
    StatusCode.DEADLINE_EXCEEDED: Fault.TRANSIENT,
    StatusCode.CANCELLED: Fault.TRANSIENT,
    StatusCode.ABORTED: Fault.TRANSIENT,
    StatusCode.INTERNAL: Fault.TRANSIENT,
    StatusCode.UNKNOWN: Fault.TRANSIENT,
}


def fault_of(error: BaseException) -> Fault:
    if not isinstance(error, Exception):  # such as a cancellation
        return Fault.PERMANENT
    return _FAULTS.get(status_of(error)[0], Fault.PERMANENT)


def stops_the_run(error: BaseException, counts: Counts) -> bool:
    """Tell an error that every other instance would meet too, so that none is blamed for it."""
    if is_failed_start(error):  # once it has started elsewhere, this instance's image is the cause
        return not counts.usage.calls and counts.done == counts.outcomes.get("infra_error", 0)
    return (
        isinstance(error, StoreError)
        or is_disk_full(error)
        or blames_the_model(status_of(error)[1])
        or is_pull_limit(status_of(error)[1])
    )
