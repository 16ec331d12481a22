"""Says how two runs were set up differently."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from seagent.core.messages import enum_name
from seagent.core.words import abridged
from seagent.runs.pairing import Finished
from seagent.v1.evaluation_pb2 import Result, Run

_OF_THE_BENCHMARK = ("dataset", "dataset_revision", "grader_version", "judge")
_OF_THE_SOLVER = ("embedding_model", "context", "agent", "agent_digest")


def in_conditions(before: Finished, after: Finished, ids: Sequence[str]) -> Iterator[str]:
    """Yield what differs in the tasks, or in how they were graded."""
    old, new = before.run, after.run
    yield from _differing(old.provenance, new.provenance, _OF_THE_BENCHMARK)
    yield from _differing(old.spec, new.spec, ["sandbox"])
    yield from _differing(old.spec.limits, new.spec.limits)
    firsts = [(before.results[each][0], after.results[each][0]) for each in ids]
    if changed := [a.instance_id for a, b in firsts if _in_other_images(a, b)]:
        yield f"the images differ for {abridged(changed, 3)}"
    if changed := [a.instance_id for a, b in firsts if _asked(a) != _asked(b)]:
        yield f"the commit, questions or facts differ for {abridged(changed, 3)}"


def in_solvers(old: Run, new: Run) -> Iterator[str]:
    yield from _differing(old.provenance, new.provenance, _OF_THE_SOLVER)
    if old.spec.HasField("solver") and new.spec.HasField("solver"):
        plain = [name for name in old.spec.solver.DESCRIPTOR.fields_by_name if name != "agent"]
        yield from _differing(old.spec.solver, new.spec.solver, plain)
        first, second = old.spec.solver.agent, new.spec.solver.agent
        if (first.command, dict(first.env)) != (second.command, dict(second.env)):
            yield "the agent's command or variables differ"


def _differing(old: Message, new: Message, names: Sequence[str] = ()) -> Iterator[str]:
    for name in names or list(old.DESCRIPTOR.fields_by_name):
        enum = old.DESCRIPTOR.fields_by_name[name].enum_type
        first, second = (
            enum_name(enum, value) if enum and value else str(value or "not set")
            for value in (getattr(old, name), getattr(new, name))
        )
        if sorted(first.split(", ")) != sorted(second.split(", ")):  # datasets, in any order
            yield f"{name.replace('_', ' ')} differs: {first[:1000]}, then {second[:1000]}"


def _in_other_images(one: Result, other: Result) -> bool:
    digests = one.verdict.image_digest, other.verdict.image_digest
    compared = digests if all(digests) else (one.image, other.image)
    return all(compared) and compared[0] != compared[1]


def _asked(result: Result) -> object:
    case = result.transcript
    turns = [(turn.question, [fact.text for fact in turn.facts]) for turn in case.turns]
    return case.snapshot.commit, case.selection, turns
