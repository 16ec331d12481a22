"""Checks one answer: its facts, its names and, for a completion, its code."""

import asyncio

from seagent.qa.completions import code_in, mark_completion
from seagent.qa.facts import mark_facts
from seagent.qa.uploads import MAX_ANSWER_BYTES
from seagent.rpc.channels import Stubs
from seagent.sdk.selections import Cut, cut_at
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import index_pb2 as index
from seagent.v1 import questions_pb2 as pb
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import AskResponse


async def marked_turn(
    stubs: Stubs, case: pb.Transcript, number: int, response: AskResponse, is_answered: bool
) -> pb.Turn:
    """Without an answer, only the context is searched for the facts."""
    turn = pb.Turn()
    turn.CopyFrom(case.turns[number])
    answer = response.answer.encode()[:MAX_ANSWER_BYTES].decode(errors="ignore")
    if is_answered and case.recipe == pb.RECIPE_COMPLETION:
        cut = await cut_at(SnapshotReader(stubs.snapshot, case.snapshot), case.selection)
        turn.answer = code_in(answer, cut)
        turn.completion.CopyFrom(await asyncio.to_thread(mark_completion, turn.answer, cut))
        turn.names.extend(await _names_in_place(stubs, case.snapshot, cut, turn.answer))
    elif is_answered:
        turn.answer = answer
        turn.names.extend(await _names(stubs, case.snapshot, answer))
    turn.context_paths[:] = dict.fromkeys(excerpt.path for excerpt in response.excerpts)
    shown = "\n".join(f"{excerpt.path}\n{excerpt.text}" for excerpt in response.excerpts)
    await mark_facts(turn.facts, turn.answer, shown)
    return turn


async def _names(
    stubs: Stubs, snapshot: Snapshot, text: str, within: index.Span | None = None
) -> list[index.Name]:
    request = index.CheckNamesRequest(snapshot=snapshot, text=text, within=within)
    found = (await stubs.index.CheckNames(request)).names
    return [name for name in found if name.status != index.NAME_STATUS_UNCHECKED]


async def _names_in_place(
    stubs: Stubs, snapshot: Snapshot, cut: Cut, code: str
) -> list[index.Name]:
    """Check a completion within its file, which says what its names are bound to."""
    opening = f"{'~' * 20}{cut.path.rpartition('.')[2]}\n"
    start = len(opening) + len(cut.before)
    within = index.Span(start=start, end=start + len(code))
    found = await _names(stubs, snapshot, opening + cut.with_middle(code), within)
    for span in (span for name in found for span in name.spans):
        span.start, span.end = max(0, span.start - start), span.end - start
    return found
