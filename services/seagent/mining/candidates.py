"""Splits each change into its fix and its tests, and drops those that need no test run to tell."""

import re
from collections.abc import Iterator, Sequence

from seagent.core.limits import MIB
from seagent.core.messages import content_hash
from seagent.families.mined.family import add_tests
from seagent.languages.roles import is_code
from seagent.mining.changes import Change
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import mining_pb2 as pb
from seagent.v1.execution_pb2 import Task
from seagent.v1.records_pb2 import Candidate, Instance
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

MAX_FILES = 100
MAX_PATCH_BYTES = MIB  # of the fix, and of the tests
_REVERT = re.compile(r"\ARevert(s|ed)?\b|^This reverts commit ", re.IGNORECASE | re.MULTILINE)
_REVERTED = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)


def changed_lines(patch: bytes, sign: bytes) -> list[str]:
    """Return the lines that a patch of git's adds, for b"+", or removes."""
    found, in_hunk = [], False
    for line in patch.split(b"\n"):
        if line.startswith((b"diff --git ", b"@@")):
            in_hunk = line.startswith(b"@@")
        elif in_hunk and line.startswith(sign):
            found.append(line[1:].decode(errors="replace"))
    return found


class Triage:
    """Takes the changes in order, since a fix counts only the first time that it is made."""

    def __init__(
        self, stub: SnapshotServiceStub, mining: pb.Mining, changes: Sequence[Change]
    ) -> None:
        self._stub = stub
        self._mining = mining
        self._reverters = dict(_reverted(changes))
        self._fixes: dict[str, str] = {}  # the commit of each, by a hash of its lines

    async def candidate(self, change: Change) -> Candidate:
        repo, tip = self._mining.repo, change.tip
        name = re.split(r"[/:]", repo.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
        name = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_.-")[:60] or "task"
        task = Task(instance_id=f"{name}-{tip.commit[:12]}", repo=repo, base_commit=change.base)
        candidate = Candidate(
            instance=Instance(task=task),
            finding=pb.Finding(
                fix_commit=tip.commit,
                subject=tip.message.partition("\n")[0][:200],
                commit_time=tip.commit_time,
            ),
            messages=[entry.message for entry in change.commits[:MAX_FILES]],
            source_paths=change.sources,
        )
        candidate.start_time.seconds = min(entry.author_time.seconds for entry in change.commits)
        candidate.finding.drop, candidate.reason = await self._split(change, candidate.instance)
        return candidate

    async def _split(self, change: Change, instance: Instance) -> tuple[pb.Drop.ValueType, str]:
        """Give the instance its patches, or else return why it is dropped."""
        commit, own = change.tip.commit, [e for e in change.commits if len(e.parents) == 1]
        if _REVERT.search(change.tip.message) or (
            own and all(_REVERT.search(entry.message) for entry in own)
        ):
            return pb.DROP_REVERT, "its message says that it reverts a commit"
        if reverter := self._reverters.get(commit):
            return pb.DROP_REVERTED, f"{reverter[:12]} reverts it"
        if len(change.paths) > MAX_FILES:
            return pb.DROP_TOO_LARGE, f"it changes over {MAX_FILES} files"

        reader = SnapshotReader(self._stub, Snapshot(repo=self._mining.repo, commit=commit))
        source = await reader.patch(change.base, change.sources)
        added, removed = (
            "\n".join(line.strip() for line in changed_lines(source, sign)) for sign in (b"+", b"-")
        )
        lines = len(changed_lines(source, b"+")) + len(changed_lines(source, b"-"))
        if lines > self._mining.max_lines:
            limit = f"--max-lines is {self._mining.max_lines:,}"
            return pb.DROP_TOO_LARGE, f"its fix changes {lines:,} lines of source, and {limit}"
        fix = content_hash(*change.sources, added, removed)
        if earlier := self._fixes.get(content_hash(*change.sources, removed, added)):
            return pb.DROP_REVERT, f"it undoes {earlier[:12]}"
        if (first := self._fixes.setdefault(fix, commit)) != commit:
            return pb.DROP_DUPLICATE, f"{first[:12]} has the same fix"

        gold = (
            source if change.fix == change.sources else await reader.patch(change.base, change.fix)
        )
        tests = await reader.patch(change.base, change.tests)
        if max(len(gold), len(tests)) > MAX_PATCH_BYTES:
            return pb.DROP_TOO_LARGE, f"a patch of it is over {MAX_PATCH_BYTES // MIB} MiB"
        instance.gold_patch = gold
        add_tests(instance, tests, filter(is_code, change.tests))
        return pb.DROP_UNSPECIFIED, ""


def _reverted(changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """Yield the tip of each change that stays undone, and the commit that undid it."""
    tips = {entry.commit: change.tip.commit for change in changes for entry in change.commits}
    undone = set()
    for change in reversed(changes):
        if change.tip.commit in undone:  # a revert that was itself reverted
            continue
        for named in _REVERTED.findall("\n".join(entry.message for entry in change.commits)):
            if tips.get(named, change.tip.commit) != change.tip.commit:
                undone.add(tips[named])
                yield tips[named], change.tip.commit
