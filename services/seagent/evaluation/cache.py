"""Finished verdicts, shared between runs by their content and never by a run's name."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from seagent.core.errors import SeagentError
from seagent.core.messages import content_hash
from seagent.families.diagnosis import suspicion
from seagent.store import Store
from seagent.v1 import execution_pb2 as pb

VERDICTS = "verdicts"  # its folder in the store
# Any other outcome may be the machine's doing.
_FINISHED = (
    pb.OUTCOME_RESOLVED,
    pb.OUTCOME_UNRESOLVED,
    pb.OUTCOME_NO_APPLY,
    pb.OUTCOME_RESET_FAILED,
    pb.OUTCOME_TEST_ERRORED,
)


class VerdictCache:
    def __init__(self, store: Store, sandbox: pb.CheckSandboxResponse) -> None:
        self._store = store
        self._sandbox = sandbox  # its kind, engine and limits, and the grader's version

    async def recall(
        self, execution: pb.Execution, image_digest: str, log_key: str
    ) -> pb.Verdict | None:
        """Return the verdict, if there is one, and copy its log to `log_key`."""
        folder = self._folder(execution, image_digest)
        with _dispensable():
            if image_digest and (verdict := await self._store.get(f"{folder}/verdict", pb.Verdict)):
                if await self._is_suspect(execution.task, verdict, _log(folder, verdict)):
                    return None
                await self._store.copy(_log(folder, verdict), log_key)
                return verdict
        return None

    async def remember(self, execution: pb.Execution, verdict: pb.Verdict, log_key: str) -> None:
        if (
            verdict.outcome in _FINISHED
            and verdict.image_digest
            and not verdict.suspicion
            and verdict.grader_version == self._sandbox.grader_version
        ):
            folder = self._folder(execution, verdict.image_digest)
            with _dispensable():
                await self._store.copy(log_key, _log(folder, verdict))
                await self._store.put(f"{folder}/verdict", verdict)

    async def _is_suspect(self, task: pb.Task, verdict: pb.Verdict, log_key: str) -> bool:
        """An older release may have kept a failure whose signs of a fault it did not know."""
        if verdict.outcome in (pb.OUTCOME_RESOLVED, pb.OUTCOME_NO_APPLY):
            return False
        log = (await self._store.read_whole(log_key)).decode(errors="replace")
        return bool(await asyncio.to_thread(suspicion, task, verdict, log))

    def _folder(self, execution: pb.Execution, image_digest: str) -> str:
        pinned = pb.Task()
        pinned.CopyFrom(execution.task)
        pinned.image = image_digest
        key = content_hash(pinned, self._sandbox, execution.patch_sha256, *execution.restore_paths)
        return f"{VERDICTS}/{key}"


@contextmanager
def _dispensable() -> Iterator[None]:
    """A cache that is damaged or cannot be written must never cost a verdict."""
    try:
        yield
    except (SeagentError, OSError) as error:
        structlog.get_logger().warning("going on without the cache", reason=str(error))


def _log(folder: str, verdict: pb.Verdict) -> str:
    """Name the log after its verdict, so that two runs writing at once cannot mix them up."""
    return f"{folder}/{content_hash(verdict)[:16]}.log"
