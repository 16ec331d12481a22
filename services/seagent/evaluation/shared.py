"""What all the runs of one process work with."""

from dataclasses import dataclass, field

from seagent.rpc.channels import Stubs
from seagent.runs.capacity import Capacity
from seagent.solvers.assignments import Assignments
from seagent.store import Store


@dataclass(frozen=True)
class Shared:
    store: Store
    stubs: Stubs
    capacity: Capacity
    outage_seconds: float
    assignments: Assignments = field(default_factory=Assignments)
