import uuid

import pytest

from seagent.sdk.suggestions import Suggestion, locate
from seagent.sdk.workspaces import fresh_workspace
from seagent.v1.execution_pb2 import ExecutionKey, OpenWorkspaceRequest
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, SuggestRequest

ISSUE = "The greeting is misspelt {{ 7 * 7 }}"


@pytest.fixture
def found():
    """What has arrived, even if the call fails."""
    return Suggestion()


@pytest.fixture
def suggest(stubs, repo, found):
    async def ask(**solver):
        snapshot = Snapshot(repo=str(repo.path), commit=repo.git("rev-parse", "HEAD"))
        opening = OpenWorkspaceRequest(
            key=ExecutionKey(run_uid=str(uuid.uuid4())), snapshot=snapshot
        )
        async with fresh_workspace(stubs.execution, opening) as workspace:
            request = SuggestRequest(
                snapshot=snapshot,
                issue=ISSUE,
                locations=(await locate(stubs, snapshot, ISSUE, Solver())).locations,
                solver=Solver(**solver),
                workspace=workspace.name,
            )
            async for part in stubs.suggestion.Suggest(request):
                found.add(part)
        return found

    return ask
