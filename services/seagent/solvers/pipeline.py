"""The `pipeline` strategy: candidate patches, then tests and a vote to choose among them."""

from seagent.sdk.snapshots import SnapshotReader
from seagent.solvers.candidates import Candidate, Proposer
from seagent.solvers.session import Job, Solution
from seagent.solvers.tree import Tree
from seagent.solvers.trials import Marks, try_candidates


async def solve(job: Job) -> Solution:
    reader = SnapshotReader(job.stubs.snapshot, job.request.snapshot)
    proposer = Proposer(job, Tree(reader, await reader.files()))
    merged: dict[str, Candidate] = {}
    for _ in range(job.solver.samples):
        last = await proposer.propose()
        if last.patch and merged.setdefault(last.essence, last) is not last:
            merged[last.essence].votes += 1
        if job.spent():
            break
    if not merged:
        return Solution(
            last.explanation, failure=f"no usable edits; in the last reply, {last.problems[0]}"
        )
    candidates = list(merged.values())
    if len(candidates) == 1:
        return Solution(candidates[0].explanation, candidates[0].patch)
    marks = await try_candidates(job, candidates) if job.workspace.name else [Marks()] * len(merged)
    best = max(range(len(candidates)), key=lambda at: (marks[at].merit, candidates[at].votes))
    summaries = [
        f"Candidate {at + 1}, with {candidate.votes} of the votes: {marks[at]}."
        for at, candidate in enumerate(candidates)
    ]
    job.trajectory.add("system", "\n".join([*summaries, f"Candidate {best + 1} is chosen."]))
    note = f"Chosen from {len(candidates)} different candidates. {summaries[best]}"
    return Solution(f"{candidates[best].explanation}\n\n{note}", candidates[best].patch)
