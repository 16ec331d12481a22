"""The `pipeline` strategy: candidate patches, then tests and a vote to choose among them."""

from seagent.llm.errors import RejectedError
from seagent.sdk.snapshots import SnapshotReader
from seagent.solvers import Solution
from seagent.solvers.candidates import Candidate, Proposer
from seagent.solvers.session import ModelSession
from seagent.solvers.tree import Tree
from seagent.solvers.trials import Marks, try_candidates


async def solve(session: ModelSession) -> Solution:
    reader = SnapshotReader(session.stubs.snapshot, session.snapshot)
    proposer = Proposer(session, Tree(reader, await reader.files()))
    merged: dict[str, Candidate] = {}
    for _ in range(session.options.samples):
        try:
            last = await proposer.propose()
        except RejectedError as error:
            if not merged:
                raise
            await session.warn(f"the pipeline made fewer samples, since {error}")
            break
        if last.patch and merged.setdefault(last.essence, last) is not last:
            merged[last.essence].votes += 1
        if session.spent():
            break
    if not merged:
        return Solution(
            last.explanation, failure=f"no usable edits; in the last reply, {last.problems[0]}"
        )
    candidates = list(merged.values())
    if len(candidates) == 1:
        return Solution(candidates[0].explanation, candidates[0].patch)
    marks = (
        await try_candidates(session, candidates)
        if session.workspace.name
        else [Marks()] * len(merged)
    )
    best = max(range(len(candidates)), key=lambda at: (marks[at].merit, candidates[at].votes))
    summaries = [
        f"Candidate {at + 1}, with {candidate.votes} of the votes: {marks[at]}."
        for at, candidate in enumerate(candidates)
    ]
    session.trajectory.add("system", "\n".join([*summaries, f"Candidate {best + 1} is chosen."]))
    note = f"Chosen from {len(candidates)} different candidates. {summaries[best]}"
    return Solution(f"{candidates[best].explanation}\n\n{note}", candidates[best].patch)
