"""The `agent` strategy: the model works in the workspace, and its changes are the patch."""

from seagent.core.errors import InvalidInputError
from seagent.llm import Message, Reply
from seagent.llm.errors import ContextOverflowError, RejectedError, ToolsRefusedError
from seagent.llm.prompts import estimate_tokens, shortened
from seagent.solvers import Solution, tools
from seagent.solvers.calls import text_calls
from seagent.solvers.changes import changes_in
from seagent.solvers.session import ModelSession, message, text_tools_warning

_IDLE_REPLIES = 4  # in a row, with no call that can be made
_MIN_TOKENS = 250


async def solve(session: ModelSession) -> Solution:
    if not session.workspace.name:
        raise InvalidInputError("the agent needs a workspace")
    agent = _Agent(session)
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
    return Solution(f"{agent.explanation}\n\n{note}".strip(), changes.patch, failure)


class _Agent:
    """Until the context is full, messages are only appended, so the server can cache them."""

    def __init__(self, session: ModelSession) -> None:
        self.explanation = ""
        self._session = session
        self._native = not session.options.text_tools
        self._issue_tokens = session.options.context_tokens // 2
        self._steps: list[list[Message]] = []  # each a reply, and what it was answered
        self._forgotten = 0
        self._has_replied = False

    async def work(self) -> str:
        """Return what stopped the agent, unless it submitted."""
        session, idle = self._session, 0
        session.tell(*self._opening())
        for _ in range(session.options.max_steps):
            if not (reply := await self._ask()):
                return "a full context"
            self._has_replied = True
            if reply.refused:
                return "the model's refusal"
            used = await self._act(reply)
            if "submit" in used:
                return ""
            if (idle := 0 if used else idle + 1) == _IDLE_REPLIES:
                return f"{idle} replies in a row without a valid tool call"
            if limit := session.spent():
                return limit
        return f"the step limit of {session.options.max_steps:,}"

    async def _ask(self) -> Reply | None:
        while True:
            messages = self._opening() + [each for step in self._steps for each in step]
            try:
                return await self._session.ask(
                    messages, tools.offered(self._session.options) if self._native else ()
                )
            except ContextOverflowError:
                if not self._shorten():
                    if self._has_replied:
                        return None
                    raise  # a model that cannot take even the task is a fault of the set-up
            except ToolsRefusedError as error:
                if not self._native:
                    raise
                self._native = False
                if any(step[0].calls for step in self._steps):  # those would be refused too
                    self._steps, self._forgotten = [], self._forgotten + len(self._steps)
                await self._session.warn(text_tools_warning(error))
                self._session.tell(self._opening()[0])

    async def _act(self, reply: Reply) -> list[str]:
        """Make the reply's calls, and name the tools that were used."""
        native = reply.message.calls
        calls, used, results = native or text_calls(reply.text), [], []
        for call in calls:
            fault = (
                "The reply was cut off. Be briefer."
                if native and reply.truncated
                else tools.fault_of(call, tools.offered(self._session.options))
            )
            if not fault and call.tool == "submit" and len(calls) > 1:
                fault = "Submit on its own, once you have seen these results."
            results.append(fault or await tools.use(self._session, call))
            used += [] if fault else [call.tool]
        if used == ["submit"]:
            self.explanation = calls[0].arguments["explanation"]
        if native:
            pairs = zip(calls, results, strict=True)
            answers = [Message("tool", result, call_id=call.id) for call, result in pairs]
        elif calls:
            answers = [Message("user", "\n".join(results))]
        else:
            answers = [self._reminder(reply)]
            self._session.tell(*answers)
        self._session.trajectory.add_calls(calls)
        for call, result in zip(calls, results, strict=True):
            self._session.trajectory.add_result(call.id, result)
        self._steps.append([reply.message, *answers])
        return used

    def _reminder(self, reply: Reply) -> Message:
        about = {"truncated": reply.truncated, "in_place": self._session.options.in_place}
        return message("user", "no_call", native=self._native, **about)

    def _shorten(self) -> bool:
        """Forget the older half of the steps, or else show less of the issue."""
        if self._steps:
            older = (len(self._steps) + 1) // 2
            self._steps, self._forgotten = self._steps[older:], self._forgotten + older
        else:
            whole = estimate_tokens(self._session.issue)
            self._issue_tokens = min(self._issue_tokens, whole) // 2
        note = f"The context is full. Steps that the model no longer sees: {self._forgotten}."
        self._session.trajectory.add("system", note)
        return self._issue_tokens >= _MIN_TOKENS or bool(self._steps)

    def _opening(self) -> list[Message]:
        session, options = self._session, self._session.options
        task = message(
            "user",
            "agent_task",
            issue=shortened(session.issue, self._issue_tokens),
            locations=session.locations,
            test_command=options.test_command,
            forgotten=self._forgotten,
            in_place=options.in_place,
        )
        rules = message(
            "system",
            "agent",
            native=self._native,
            seconds=options.command_seconds,
            in_place=options.in_place,
        )
        return [rules, task]
