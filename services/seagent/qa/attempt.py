"""One attempt at a case: ask each turn, score its answer, and have the judge read it."""

import time
from collections.abc import Awaitable, Callable, Sequence

from seagent.core.usage import add_usage
from seagent.qa.judge import Judged
from seagent.qa.marking import marked_turn
from seagent.qa.models import Models
from seagent.qa.uploads import MAX_ANSWER_BYTES
from seagent.rpc.channels import Stubs
from seagent.runs.attempts import Attempt
from seagent.runs.records import RunRecords
from seagent.runs.retries import GaveUpError
from seagent.runs.scheduler import Scheduler
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import Result
from seagent.v1.records_pb2 import Entry
from seagent.v1.suggestion_pb2 import AskRequest, AskResponse

_UNJUDGED = (pb.JUDGEMENT_UNSPECIFIED, pb.JUDGEMENT_FAILED)


def blank_result(case: pb.Case, attempt: int) -> Result:
    """Return a case as it is before any answer, so that what is never answered still counts."""
    repo = case.transcript.snapshot.repo
    return Result(instance_id=case.label, sample=attempt, repo=repo, transcript=case.transcript)


class QuestionsWorkflow:
    def __init__(
        self,
        scheduler: Scheduler,
        stubs: Stubs,
        models: Models,
        load: Callable[[Entry], Awaitable[pb.Case]],
        records: RunRecords | None = None,  # for the turns of unfinished cases
    ) -> None:
        self._scheduler = scheduler
        self._stubs = stubs
        self._load = load
        self._records = records
        self._assistant = models.assistant(scheduler.run.spec, scheduler.run.provenance.api)
        self._judge = models.judge(scheduler.run.spec)
        self._loading, self._asking, self._marking, self._judging = (
            scheduler.retries() for _ in range(4)
        )

    async def prepare(self, pending: Sequence[Attempt], check_again: bool) -> None:
        if check_again:
            await self._assistant.check()
        if check_again and self._judge:
            await self._judge.model.check()

    async def attempt(self, attempt: Attempt) -> Result | None:
        """What was answered and judged before is not paid for again."""
        async with self._scheduler.solving:
            if self._scheduler.is_budget_spent:
                return None
            case = await self._loading.call(lambda: self._load(attempt.entry), attempt)
            result = (
                attempt.earlier or await self._kept(attempt) or blank_result(case, attempt.number)
            )
            result.ClearField("verdict")
            turns = result.transcript.turns
            recorded = case.answers[attempt.number * len(turns) :]
            try:
                for number, turn in enumerate(turns):
                    if not turn.HasField("answer"):
                        await self._answer(attempt, result, number, recorded)
                        await self._keep(attempt, result)
            except GaveUpError as fault:
                result.verdict.CopyFrom(fault.verdict)
            for number, turn in enumerate(turns):
                if judged := await self._judged(attempt, result.transcript, number):
                    turn.judgement, turn.judge_reason = judged.judgement, judged.reason
                    self._account(result, judged)
                    await self._keep(attempt, result)
            result.faults += attempt.faults
            return result

    async def release(self, result: Result) -> None:
        """It holds no sandbox."""

    def _account(self, result: Result, paid: AskResponse | Judged) -> None:
        add_usage(result.usage, paid.usage)
        add_usage(self._scheduler.run.counts.usage, paid.usage)
        result.warnings[:] = dict.fromkeys([*result.warnings, *paid.warnings])

    async def _kept(self, attempt: Attempt) -> Result | None:
        if not self._records:
            return None
        own = self._records.of(attempt.instance_id, attempt.number)
        return await self._loading.call(own.solution, attempt)

    async def _keep(self, attempt: Attempt, so_far: Result) -> None:
        if self._records and so_far.usage.calls:
            own = self._records.of(attempt.instance_id, attempt.number)
            await self._loading.call(lambda: own.add_solution(so_far), attempt)

    async def _answer(
        self, attempt: Attempt, result: Result, number: int, recorded: Sequence[str]
    ) -> None:
        """Add a turn's answer. Scoring is a step of its own, so that its faults cost no money."""
        case, began = result.transcript, time.monotonic()
        request = self._request(case, number)
        response = await self._asking.call(
            lambda: self._assistant.answer(request, recorded), attempt
        )
        result.solve_seconds += time.monotonic() - began
        self._account(result, response)
        if len(response.answer.encode()) > MAX_ANSWER_BYTES:
            result.warnings.append(f"answer {number + 1} is cut at {MAX_ANSWER_BYTES:,} bytes")
        turn = await self._marking.call(
            lambda: marked_turn(self._stubs, case, number, response, bool(self._assistant.name)),
            attempt,
        )
        slow = (fact.text for fact in turn.facts if fact.timed_out)
        result.warnings.extend(f"the search for {text} was stopped, as too slow" for text in slow)
        case.turns[number].CopyFrom(turn)

    def _request(self, case: pb.Transcript, number: int) -> AskRequest:
        request = AskRequest(
            snapshot=case.snapshot,
            question=case.turns[number].question,
            context=case.context,
            recipe=case.recipe,
            selection=case.selection if case.HasField("selection") else None,
        )
        request.MergeFrom(self._assistant.terms)
        for each in case.turns[:number]:
            request.history.add(question=each.question, answer=each.answer)
        return request

    async def _judged(self, attempt: Attempt, case: pb.Transcript, number: int) -> Judged | None:
        judge, turn = self._judge, case.turns[number]
        if not (judge and turn.answer_summary and turn.judgement in _UNJUDGED):
            return None
        if not turn.HasField("answer"):
            return Judged(pb.JUDGEMENT_FAILED, "there is no answer")
        try:
            return await self._judging.call(lambda: judge.judge(case, number), attempt)
        except GaveUpError as fault:
            return Judged(pb.JUDGEMENT_FAILED, str(fault))
