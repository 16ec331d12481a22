"""Shows the model the best code, and turns its edits into a patch."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from seagent.core.messages import content_hash
from seagent.llm import Message, Reply
from seagent.llm.errors import ContextOverflowError
from seagent.llm.prompts import estimate_tokens, shortened
from seagent.solvers.diffs import unified_diff
from seagent.solvers.drafts import Draft
from seagent.solvers.edits import python_tree
from seagent.solvers.excerpts import code_by_score
from seagent.solvers.replies import read_reply
from seagent.solvers.session import ModelSession, message, quoted
from seagent.solvers.tree import Tree, to_bytes
from seagent.v1.localization_pb2 import Locations

REPLIES = 3
_LOCATIONS = 30
_MAX_PROBLEMS = 10
_MIN_TOKENS = 500


@dataclass
class Candidate:
    explanation: str
    problems: list[str]  # with any, there is no patch: half of a fix is no fix
    patch: bytes = b""
    paths: tuple[str, ...] = ()
    essence: str = ""  # the same for candidates that differ only in layout and comments
    votes: int = 1


class Proposer:
    """Every candidate has the same prompt, so that all but the first are served from a cache."""

    def __init__(self, session: ModelSession, tree: Tree) -> None:
        self._session = session
        self._tree = tree
        self._tokens = session.options.context_tokens
        self._task: list[Message] = []

    async def propose(self) -> Candidate:
        """Edits that apply are kept, and the model is asked again only for the others."""
        draft, explanation = Draft(self._tree.files), ""
        corrections: list[Message] = []
        for number in range(1, REPLIES + 1):
            reply = await self._ask(corrections)
            candidate = await self._read(reply, draft)
            candidate.explanation = explanation or candidate.explanation
            if candidate.patch or reply.refused or number == REPLIES or self._session.spent():
                break
            problems = candidate.problems[:_MAX_PROBLEMS]
            retry = message("user", "retry", problems=problems, kept=len(draft.edits))
            self._session.tell(retry)
            corrections += [quoted(reply, self._tokens // 4 // number), retry]
            if draft.edits:  # a correction explains only itself
                explanation = candidate.explanation
        return candidate

    async def _ask(self, corrections: list[Message]) -> Reply:
        while True:
            self._task = self._task or await self._write_task()
            try:
                return await self._session.ask(self._task + corrections)
            except ContextOverflowError:
                self._tokens = min(self._tokens, estimate_tokens(self._task[-1].text)) // 2
                self._task = []
                if self._tokens < _MIN_TOKENS:
                    raise

    async def _write_task(self) -> list[Message]:
        every = self._session.locations
        best = Locations(files=every.files[:_LOCATIONS], symbols=every.symbols[:_LOCATIONS])
        paths = [*(file.path for file in best.files), *(each.symbol.path for each in best.symbols)]
        issue = shortened(self._session.issue, self._tokens // 2)
        left = self._tokens - estimate_tokens(issue)
        files = code_by_score(await self._tree.texts(paths), best, left)
        task = [message("system", "system"), message("user", "task", issue=issue, files=files)]
        self._session.tell(*task)
        return task

    async def _read(self, reply: Reply, draft: Draft) -> Candidate:
        if reply.refused:
            return Candidate(reply.text, ["the model refused"])
        proposal = read_reply(reply.text)
        before = await self._tree.texts(edit.path for edit in draft.edits + proposal.edits)
        problems, after = draft.apply(proposal.edits, before), draft.files
        candidate = Candidate(proposal.explanation, proposal.problems + problems)
        if reply.truncated:
            candidate.problems.insert(0, "the reply was cut off at the length limit; be briefer")
        if not candidate.problems:
            candidate.patch = unified_diff(before, after, self._tree.executables)
            changed = {path: text for path, text in after.items() if text != before.get(path)}
            candidate.paths, candidate.essence = tuple(changed), _essence(changed)
            if not candidate.patch:
                candidate.problems.append("the edits change nothing")
                draft.clear()
        return candidate


def _essence(files: Mapping[str, str | None]) -> str:
    def of(path: str, text: str | None) -> bytes:
        if text is None:
            return b"\0"
        with suppress(RecursionError):  # too deep to dump
            if tree := python_tree(path, text):
                return ast.dump(tree).encode()
        return to_bytes("\n".join(filter(None, map(str.rstrip, text.split("\n")))))

    return content_hash(*(part for path in sorted(files) for part in (path, of(path, files[path]))))
