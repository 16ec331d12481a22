from pydantic import Field

from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.sdk.workspaces import ending_of, shortened_output, text_of
from seagent.solvers.session import ModelSession
from seagent.solvers.tools import Action
from seagent.solvers.tools.listings import clipped, fitting
from seagent.v1.execution_pb2 import StreamCommandRequest

_SHOWN = 10_000  # characters
_KEPT_BYTES = MIB
_RESTARTED = "The shell ended. A new one starts in the task's folder, with none of its variables."


class Bash(Action):
    """Runs a command. The shell lasts: it keeps its folder, variables and background jobs."""

    command: str
    timeout: int = Field(0, ge=0, description="In seconds, for a slow command.")

    async def perform(self, session: ModelSession) -> str:
        usual = session.options.command_seconds
        seconds = min(self.timeout or usual, max(usual, session.seconds_left))
        request = StreamCommandRequest(
            command=self.command,
            timeout_seconds=seconds,
            session=f"agent-{session.options.step}",  # a task's next step may have another user
        )
        ran = await shortened_output(session.workspace.stream(request), _KEPT_BYTES)
        notes = [ending_of(ran)]
        if ran.timed_out:
            notes.append(f"Its timeout was {seconds:,} s.")
        if ran.session_restarted:
            notes.append(_RESTARTED)
        return f"{' '.join(notes)}\n{await self._cut(session, text_of(ran))}".rstrip()

    async def _cut(self, session: ModelSession, output: str) -> str:
        """Leave out the middle lines of a long output, and save it all for the model to read."""
        if len(output) <= _SHOWN:
            return output
        lines = list(map(clipped, output.removesuffix("\n").split("\n")))
        head = fitting(lines, _SHOWN // 2)
        tail = fitting(lines[len(head) :][::-1], _SHOWN // 2)[::-1]
        first, last = len(head) + 1, len(lines) - len(tail)
        missing = f"Lines {first}-{last} of {len(lines)}" if first <= last else "Long lines' ends"
        # Named by the command, so that a reply replayed after an interruption still finds it.
        file = f'"${{TMPDIR:-/tmp}}/output-{content_hash(self.command)[:6]}.txt"'
        saved = await session.workspace.run(f"cat >{file} && printf %s {file}", output.encode())
        how = "Ask for less" if saved.exit_code else f"To see them, view or grep {text_of(saved)}"
        return "\n".join([*head, f"[{missing} are left out. {how}]", *tail])
