"""The `agent` strategy: the model works in the workspace, and its changes are the patch."""

from seagent.core.errors import InvalidInputError
from seagent.llm import Call, Message, Reply
from seagent.llm.errors import ContextOverflowError, RejectedError, ToolsRefusedError
from seagent.llm.prompts import estimate_tokens, shortened
from seagent.solvers import Solution
from seagent.solvers.budget import BudgetWatch
from seagent.solvers.changes import changes_in
from seagent.solvers.history import History
from seagent.solvers.leads import leads
from seagent.solvers.session import ModelSession, message, text_tools_warning
from seagent.solvers.survey import Survey, survey
from seagent.solvers.tools import ToolError
from seagent.solvers.tools.registry import TOOLS, action_of
from seagent.solvers.tools.submit import Submit
from seagent.solvers.tools.text import text_calls

_IDLE_REPLIES = 4  # in a row, with no call that can be made
_MIN_TOKENS = 250


async def solve(session: ModelSession) -> Solution:
    if not session.workspace.name:
        raise InvalidInputError("the agent needs a workspace")
    agent = _Agent(session, await survey(session.workspace), await leads(session))
    try:
        stopped_by, rejection = await agent.work(), None
    except RejectedError as error:
        stopped_by, rejection = "its server's refusal of a request", error
    in_place = session.options.in_place
    changes = await changes_in(session.workspace, in_place)
    if rejection and not changes.patch:  # the model has not had its chance
        raise rejection
    if rejection:
        await session.warn(f"the agent's changes so far are its patch, since {rejection}")
    stop = stopped_by and f"The agent was stopped by {stopped_by}."
    if note := f"{stop} {changes.explanation}".strip():
        session.trajectory.add("system", note)
    failure = (
        note if in_place else f"{changes.failure or 'the agent changed nothing'}. {note}".strip()
    )
    return Solution(f"{agent.explanation or ''}\n\n{note}".strip(), changes.patch, failure)


class _Agent:
    def __init__(self, session: ModelSession, surroundings: Survey, code: list[str]) -> None:
        self.explanation: str | None = None  # until it submits
        self._session = session
        self._survey = surroundings
        self._code = code
        self._native = not session.options.text_tools
        self._issue_tokens = session.options.context_tokens // 2
        self._history = History()
        self._budget = BudgetWatch(session)
        self._steps = 0
        self._idle = 0  # replies since the last valid call

    async def work(self) -> str:
        """Return what stopped the agent, unless it submitted."""
        session = self._session
        session.tell(*self._opening())
        while self._steps < session.options.max_steps:
            if not (reply := await self._ask()):
                return "a full context"
            if reply.refused:
                return "the model's refusal"
            self._steps, self._idle = self._steps + 1, self._idle + 1
            self._history.add(reply.message, await self._answer(reply))
            if self.explanation is not None:
                return ""
            if self._idle == _IDLE_REPLIES:
                return f"{self._idle} replies in a row without a valid tool call"
            if limit := session.spent():
                return limit
        return f"the step limit of {session.options.max_steps:,}"

    async def _ask(self) -> Reply | None:
        while True:
            messages = self._opening() + self._history.messages()
            try:
                return await self._session.ask(messages, TOOLS if self._native else ())
            except ContextOverflowError:
                if not self._make_room():
                    if self._steps:
                        return None
                    raise  # a model that cannot take even the task is a fault of the set-up
            except ToolsRefusedError as error:
                if not self._native:
                    raise
                self._native = False
                self._history.forget_native_calls()  # those would be refused too
                await self._session.warn(text_tools_warning(error))
                self._session.tell(self._opening()[0])

    async def _answer(self, reply: Reply) -> list[Message]:
        """Make the reply's calls, and return their results."""
        calls = reply.message.calls or text_calls(reply.text)
        if not calls:
            reminder = self._reminder(reply)
            self._session.tell(reminder)
            return [reminder]
        results = [await self._result(call, reply, is_alone=len(calls) == 1) for call in calls]
        if self.explanation is None and (warning := self._budget.warning(self._steps)):
            results[-1] += f"\n\n[{warning}]"
        self._session.trajectory.add_calls(calls)
        for call, result in zip(calls, results, strict=True):
            self._session.trajectory.add_result(call.id, result)
        if not reply.message.calls:
            return [Message("user", "\n".join(results))]
        pairs = zip(calls, results, strict=True)
        return [Message("tool", result, call_id=call.id) for call, result in pairs]

    async def _result(self, call: Call, reply: Reply, is_alone: bool) -> str:
        if reply.message.calls and reply.truncated:
            return "The reply was cut off. Be briefer."
        try:
            action = action_of(call)
            if isinstance(action, Submit):
                if not is_alone:
                    return "Submit on its own, once you have seen these results."
                self.explanation = action.explanation
            self._idle = 0
            with self._session.timed():
                return await action.perform(self._session)
        except ToolError as error:
            return str(error)

    def _reminder(self, reply: Reply) -> Message:
        """Only a model that fails twice in a row is taught to write its calls as text."""
        teach = self._idle > 1 and not reply.truncated
        return message(
            "user", "no_call", native=self._native, truncated=reply.truncated, teach=teach
        )

    def _make_room(self) -> bool:
        """Shorten the history, or else the opening: first its code, and then its issue."""
        dropped = self._history.make_room()
        if not dropped and self._code:
            dropped, self._code = "the code that it was first shown", []
        if not dropped:
            whole = estimate_tokens(self._session.issue)
            self._issue_tokens = min(self._issue_tokens, whole) // 2
        lost = dropped or "more of the issue"
        self._session.trajectory.add("system", f"The context is full. The model now lacks {lost}.")
        return bool(dropped) or self._issue_tokens >= _MIN_TOKENS

    def _opening(self) -> list[Message]:
        """The rules are the same for all of a run's tasks, so that a server can cache them."""
        session, options = self._session, self._session.options
        task = message(
            "user",
            "agent_task",
            issue=shortened(session.issue, self._issue_tokens),
            locations=session.locations,
            code=self._code,
            survey=self._survey,
            options=options,
            forgotten=self._history.forgotten,
        )
        return [message("system", "agent", native=self._native, options=options), task]
