"""Writes what a mined task's solver is told."""

import asyncio
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from seagent.core.settings import Settings, revealed
from seagent.llm import Message, Model, Reply
from seagent.llm.errors import RejectedError
from seagent.llm.prompts import Prompts, shortened
from seagent.mining import fairness
from seagent.mining.issues import from_github
from seagent.mining.links import pull_request
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1.records_pb2 import Candidate, Instruction
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

RULES = 1  # raise this when the same candidate can get another instruction
_PROMPTS = Prompts("seagent.mining")
_TOKENS = 6000  # for each part of the prompt
# What says nothing of the change, and what would lead a solver with a network to the fix.
_NOISE = re.compile(
    r"\AMerge (pull request #|(remote-tracking )?branch '|tag '|commit ').*|^See merge request .*"
    r"|^([\w-]+-by|Change-Id|Reviewed-on|PR-URL): .*|^\(cherry picked from .*|^-{5,}$"
    r"|[ \t]\(#\d+\)$|<!--(?s:.{0,5000}?)-->",
    re.IGNORECASE | re.MULTILINE,
)


class Writer:
    def __init__(self, settings: Settings, stub: SnapshotServiceStub, model: Model | None) -> None:
        self._github = settings.github_api_url, revealed(settings.github_token)
        self._stub = stub
        self._model = model

    async def write(
        self, candidate: Candidate, targets: Sequence[str]
    ) -> tuple[Instruction, Reply]:
        """Return the model's reply too, for its usage and warnings."""
        instance, reply = candidate.instance, Reply()
        before = await self._sources(candidate, instance.task.base_commit)
        after = await self._sources(candidate, candidate.finding.fix_commit)
        found = None
        if candidate.github_repo:
            found = await asyncio.to_thread(from_github, candidate, *self._github)
        instruction = found or _from_commits(candidate.messages)
        if instruction.source != "issue":
            instruction.text = _cleaned(instruction.text)
        if self._model:
            reply = await _ask(self._model, candidate, instruction.text, targets)
            if text := reply.text.strip() if reply.ending == "stop" else "":
                instruction = Instruction(
                    text=text.encode(errors="replace").decode(), source="model"
                )
            else:
                reply = replace(reply, warnings=[*reply.warnings, "the model wrote no instruction"])
        instruction.flags.extend(fairness.flags_of(instruction.text, instance, after))
        names = await asyncio.to_thread(fairness.interface, instance, before, after)
        text = instruction.text.strip() or candidate.finding.subject
        instruction.text = "\n\n".join(filter(None, [text, names]))
        return instruction, reply

    async def _sources(self, candidate: Candidate, commit: str) -> dict[str, bytes]:
        snapshot = Snapshot(repo=candidate.instance.task.repo, commit=commit)
        return await SnapshotReader(self._stub, snapshot).contents(candidate.source_paths)


def _from_commits(messages: Sequence[str]) -> Instruction:
    """The commit that merges a request holds its title, and often its text."""
    source = "pull_request" if pull_request(messages[0]) else "commits"
    return Instruction(text="\n\n".join(_distinct(map(_cleaned, messages))), source=source)


def _distinct(texts: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if text and not any(text in earlier for earlier in kept):
            kept = [earlier for earlier in kept if earlier not in text] + [text]
    return kept


def _cleaned(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _NOISE.sub("", text.replace("\r\n", "\n"))).strip()


async def _ask(model: Model, candidate: Candidate, said: str, targets: Sequence[str]) -> Reply:
    parts = {
        "authors_text": said,
        "fix": candidate.instance.gold_patch.decode(errors="replace"),
        "tests": candidate.instance.test_patch.decode(errors="replace"),
        "tests_that_the_fix_makes_pass": "\n".join(targets[:50]),
    }
    quoted = {name: shortened(text, _TOKENS) for name, text in parts.items()}
    data = Message("user", json.dumps(quoted, indent=1, ensure_ascii=False))
    try:
        return await model.reply([_PROMPTS.message("system", "instruction"), data])
    except RejectedError as error:  # this prompt alone, as for its length
        return Reply(warnings=[str(error)[:300]])
