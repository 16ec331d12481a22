"""Turns suites into the cases that a run is given. A command or the controller does this."""

from collections.abc import Sequence
from dataclasses import dataclass

from grpc.aio import AioRpcError

from seagent.core.errors import SeagentError, error_of
from seagent.core.messages import content_hash, enum_value
from seagent.core.sanitize import without_secrets
from seagent.qa import suites
from seagent.qa.recorded import RecordedAnswers
from seagent.qa.suites import Placed
from seagent.qa.uploads import CaseSet
from seagent.rpc.channels import Stubs
from seagent.sdk.selections import cut_at
from seagent.sdk.snapshots import SnapshotReader, resolve_snapshot
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import Provenance
from seagent.v1.snapshot_pb2 import Snapshot


@dataclass(frozen=True)
class Pinned:
    placed: Placed
    snapshot: Snapshot


async def prepare(
    stubs: Stubs,
    name: str,
    suite: list[Placed],
    labels: Sequence[str],
    context: str,
    answers: RecordedAnswers | None,
) -> CaseSet:
    """Choose the cases with these labels. A context replaces their own."""
    chosen = suites.select(suite, labels)
    cases = [_message(each, context) for each in await pin(stubs, chosen)]
    # Without defaults, so that a new field leaves the hashes of old suites as they are.
    digest = content_hash(*(each.case.model_dump_json(exclude_defaults=True) for each in suite))
    provenance = Provenance(
        dataset=name, dataset_size=len(suite), dataset_revision=f"sha256:{digest}", context=context
    )
    found = CaseSet(provenance, cases)
    return answers.added_to(found) if answers else found


async def pin(stubs: Stubs, cases: Sequence[Placed]) -> list[Pinned]:
    """Find every commit and selection, before any model is paid."""
    snapshots: dict[tuple[str, str], Snapshot] = {}
    pinned = []
    for each in cases:
        key = each.case.codebase or "", each.case.commit or ""
        try:
            snapshots[key] = snapshots.get(key) or await resolve_snapshot(stubs.snapshot, *key)
            if selection := each.case.selection:
                reader = SnapshotReader(stubs.snapshot, snapshots[key])
                await cut_at(reader, pb.Selection(**selection.model_dump()))
        except (SeagentError, AioRpcError) as failure:
            error = failure if isinstance(failure, SeagentError) else error_of(failure)
            raise type(error)(f"{each.place}: {error}") from None
        pinned.append(Pinned(each, snapshots[key]))
    return pinned


def _message(pinned: Pinned, context: str) -> pb.Case:
    case, snapshot = pinned.placed.case, pinned.snapshot
    turns = [
        pb.Turn(
            question=turn.question or "",
            answer_summary=turn.answer_summary or "",
            facts=[
                pb.MarkedFact(text=f.literal or f.regex or "", regex=bool(f.regex))
                for f in turn.facts
            ],
        )
        for turn in case.turns
    ]
    transcript = pb.Transcript(
        # The commit is mirrored by now, so a login in the URL is not needed again.
        snapshot=Snapshot(repo=without_secrets(snapshot.repo), commit=snapshot.commit),
        recipe=enum_value(pb.Recipe, case.recipe),
        context=enum_value(pb.Retrieval, context or case.context or "lexical"),
        selection=pb.Selection(**case.selection.model_dump()) if case.selection else None,
        turns=turns,
    )
    return pb.Case(label=case.label, transcript=transcript)
