"""Takes one case through its turns, and marks each answer."""

import asyncio
import time
from dataclasses import dataclass

from grpc.aio import AioRpcError

from seagent.core.errors import SeagentError, status_of
from seagent.core.messages import enum_name, enum_value
from seagent.core.sanitize import without_secrets
from seagent.core.usage import add_usage
from seagent.qa.assistants import Assistant
from seagent.qa.cases import Case
from seagent.qa.completions import code_in, mark_completion
from seagent.qa.facts import mark_facts, unmarked
from seagent.qa.judge import Judge
from seagent.rpc.channels import Stubs
from seagent.sdk.selections import Cut, cut_at
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import index_pb2 as index
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.execution_pb2 import OUTCOME_INFRA_ERROR
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import AskRequest

_MAX_ANSWER_BYTES = 64 * 1024  # so that a case of twenty turns fits in one message


def blank_result(case: Case, snapshot: Snapshot, sample: int) -> Result:
    """Return a case as it stands before any answer, so that what is never answered still counts."""
    turns = [
        pb.Turn(
            question=turn.question or "",
            answer_summary=turn.answer_summary or "",
            facts=map(unmarked, turn.facts),
        )
        for turn in case.turns
    ]
    transcript = pb.Transcript(
        snapshot=Snapshot(repo=without_secrets(snapshot.repo), commit=snapshot.commit),
        recipe=enum_value(pb.Recipe, case.recipe),
        context=enum_value(pb.Retrieval, case.context or "lexical"),
        selection=pb.Selection(**case.selection.model_dump()) if case.selection else None,
        turns=turns,
    )
    repo = transcript.snapshot.repo
    return Result(instance_id=case.label, sample=sample, repo=repo, transcript=transcript)


@dataclass(frozen=True)
class Marker:
    stubs: Stubs
    assistant: Assistant
    judge: Judge | None

    async def complete(self, result: Result, snapshot: Snapshot) -> None:
        """Do what a result still lacks. A fault ends up in it."""
        result.ClearField("verdict")
        turns = result.transcript.turns
        try:
            for number, turn in enumerate(turns):
                if not turn.HasField("answer"):
                    await self._answer(result, snapshot, number)
        except (SeagentError, AioRpcError) as error:
            result.verdict.outcome, result.verdict.reason = OUTCOME_INFRA_ERROR, status_of(error)[1]
            result.faults += 1
        for number, turn in enumerate(turns):
            is_open = turn.judgement in (pb.JUDGEMENT_UNSPECIFIED, pb.JUDGEMENT_FAILED)
            if not (self.judge and turn.answer_summary and is_open):
                continue
            if turn.HasField("answer"):
                task = _task(result.transcript)
                add_usage(result.usage, await self.judge.mark(turn, turns[:number], task))
            else:
                turn.judgement, turn.judge_reason = pb.JUDGEMENT_FAILED, "there is no answer"

    async def _answer(self, result: Result, snapshot: Snapshot, number: int) -> None:
        case, began = result.transcript, time.monotonic()
        turn = pb.Turn()  # the result gets it whole or not at all
        turn.CopyFrom(case.turns[number])
        request = AskRequest(
            snapshot=snapshot, question=turn.question, context=case.context, recipe=case.recipe
        )
        request.MergeFrom(self.assistant.terms)
        if case.HasField("selection"):
            request.selection.CopyFrom(case.selection)
        for each in case.turns[:number]:
            request.history.add(question=each.question, answer=each.answer)
        response = await self.assistant.answer(request, result.instance_id, result.sample)
        result.solve_seconds += time.monotonic() - began
        add_usage(result.usage, response.usage)
        answer = response.answer.encode()[:_MAX_ANSWER_BYTES].decode(errors="ignore")
        if answer != response.answer:
            result.warnings.append(f"answer {number + 1} is cut at {_MAX_ANSWER_BYTES:,} bytes")
        if self.assistant.name and case.recipe == pb.RECIPE_COMPLETION:
            cut = await cut_at(SnapshotReader(self.stubs.snapshot, snapshot), case.selection)
            turn.answer = code_in(answer, cut)
            turn.completion.CopyFrom(await asyncio.to_thread(mark_completion, turn.answer, cut))
            turn.names.extend(await self._names_in_place(snapshot, cut, turn.answer))
        elif self.assistant.name:
            turn.answer = answer
            turn.names.extend(await self._names(snapshot, answer))
        turn.context_paths[:] = dict.fromkeys(excerpt.path for excerpt in response.excerpts)
        shown = "\n".join(f"{excerpt.path}\n{excerpt.text}" for excerpt in response.excerpts)
        await mark_facts(turn.facts, turn.answer, shown)
        result.warnings.extend(
            f"the search for {fact.text} was stopped, as too slow"
            for fact in turn.facts
            if fact.timed_out
        )
        case.turns[number].CopyFrom(turn)

    async def _names(
        self, snapshot: Snapshot, text: str, within: index.Span | None = None
    ) -> list[index.Name]:
        request = index.CheckNamesRequest(snapshot=snapshot, text=text, within=within)
        found = (await self.stubs.index.CheckNames(request)).names
        return [name for name in found if name.status != index.NAME_STATUS_UNCHECKED]

    async def _names_in_place(self, snapshot: Snapshot, cut: Cut, code: str) -> list[index.Name]:
        """Check a completion within its file, which says what its names are bound to."""
        opening = f"{'~' * 20}{cut.path.rpartition('.')[2]}\n"
        start = len(opening) + len(cut.before)
        within = index.Span(start=start, end=start + len(code))
        found = await self._names(snapshot, opening + cut.with_middle(code), within)
        for span in (span for name in found for span in name.spans):
            span.start, span.end = max(0, span.start - start), span.end - start
        return found


def _task(case: pb.Transcript) -> str:
    lines = f"{case.selection.path}, lines {case.selection.start_line} to {case.selection.end_line}"
    return f"({enum_name(pb.Recipe, case.recipe)}: {lines})"
