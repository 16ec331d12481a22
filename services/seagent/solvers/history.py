"""The agent's steps so far, as the model is shown them.

Every change to them costs the server's cache, so they change only when the context is full, and
then by enough to last.
"""

from dataclasses import dataclass, replace

from seagent.llm import Message

_DROPPED = "[This output was dropped to make room.]"


@dataclass
class _Step:
    reply: Message
    answers: list[Message]

    @property
    def size(self) -> int:
        said = len(self.reply.text + self.reply.reasoning) + len(str(self.reply.calls))
        return said + sum(len(each.text) for each in self.answers)

    def without_output(self) -> "_Step":
        shorter = [replace(each, text=min(each.text, _DROPPED, key=len)) for each in self.answers]
        return _Step(self.reply, shorter)


class History:
    def __init__(self) -> None:
        self.forgotten = 0  # steps
        self._steps: list[_Step] = []

    def messages(self) -> list[Message]:
        return [each for step in self._steps for each in (step.reply, *step.answers)]

    def add(self, reply: Message, answers: list[Message]) -> None:
        self._steps.append(_Step(reply, answers))

    def forget_native_calls(self) -> None:
        if any(step.reply.calls for step in self._steps):
            self._forget(len(self._steps))

    def make_room(self) -> str:
        """Drop the oldest output, up to half of the whole. Return what was dropped, if anything.

        If that would free less than a quarter, drop the older half of the steps too.
        """
        whole, freed, count = sum(step.size for step in self._steps), 0, 0
        while count < len(self._steps) - 1 and freed < whole / 2:
            step = self._steps[count]
            self._steps[count] = step.without_output()
            freed, count = freed + step.size - self._steps[count].size, count + 1
        if not self._steps:
            return ""
        if freed >= whole / 4:
            return f"the output of its steps up to step {self.forgotten + count}"
        self._forget((len(self._steps) + 1) // 2)
        return f"its steps up to step {self.forgotten}, and any older output"

    def _forget(self, count: int) -> None:
        self._steps, self.forgotten = self._steps[count:], self.forgotten + count
