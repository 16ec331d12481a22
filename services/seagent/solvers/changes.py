"""A workspace's changes as a solution."""

from grpc import StatusCode
from grpc.aio import AioRpcError

from seagent.core.errors import status_of
from seagent.core.words import abridged
from seagent.sdk.workspaces import Workspace
from seagent.solvers import Solution

_MOST_NAMES = 100


async def changes_in(workspace: Workspace, in_place: bool = False) -> Solution:
    """Name what is left out in the explanation. A wrecked checkout is a failure; faults raise."""
    if in_place:
        return Solution()
    try:
        patch, left_out = await workspace.diff()
    except AioRpcError as error:
        if error.code() != StatusCode.INVALID_ARGUMENT:
            raise
        return Solution(failure=status_of(error)[1])
    note = f"Left out of the patch: {abridged(left_out, _MOST_NAMES)}." if left_out else ""
    return Solution(note, patch, left_out=left_out)
