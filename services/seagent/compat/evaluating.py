"""`evaluate`: localizes an issue in a project's clone and suggests a patch, without GitHub."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from seagent import stack
from seagent.compat.clone import Clone
from seagent.compat.project import Project
from seagent.console.session import LOCALIZING
from seagent.core import artifacts
from seagent.core.blocking import wait_for
from seagent.core.errors import InvalidInputError
from seagent.core.limits import require_issue
from seagent.core.locks import Lock
from seagent.core.sanitize import is_plain
from seagent.core.settings import Settings, load_settings
from seagent.github.comments import likely_files
from seagent.github.projects import Registry
from seagent.llm.embeddings import Embedder
from seagent.sdk.suggestions import Suggestion, locate
from seagent.v1.localization_pb2 import LOCALIZATION_METHOD_SEMANTIC, Locations
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import CheckSolverRequest, Solver, SuggestRequest

_VECTOR_STORE = "code_vector_store.db"


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found.

    Attributes:
        folder: Where its files are.
        files: The paths that a fix is likely to change, best first.
        explanation: The content of change_suggestions.md.
        patch: The content of patch.diff, which is empty if there is no patch.
    """

    folder: Path
    files: list[str]
    explanation: str
    patch: bytes


def evaluate(
    repo_full_name: str, instance_id: str, problem_statement: str, commit_hash: str
) -> Evaluation:
    """Localize an issue and suggest a patch, at a commit of a clone in PROJECTS_STORE.

    It searches by vectors if SEAGENT_EMBEDDING_MODEL is set, and else by words. Without
    SEAGENT_MODEL it warns, and suggests only the likely files. It never calls GitHub and only
    reads the clone's git objects, so any number of calls can run at once.

    Args:
        repo_full_name: "owner/name". The clone is at `PROJECTS_STORE/<owner>/<name>/repo`.
        instance_id: Names the results' folder, `metadata/evaluation/<instance_id>`, which gets
            change_suggestions.md, patch.diff and trajectory.json, and code_vector_store.db if
            there is an embedding model.
        problem_statement: The issue, with its title on the first line.
        commit_hash: A commit, branch or tag that the clone has.

    Returns:
        The results, and where they are.

    Raises:
        seagent.SeagentError: There is no such clone or commit, an argument is malformed, or a
            model cannot be used.
    """
    settings = load_settings()
    if not is_plain(instance_id):
        raise InvalidInputError(
            f"instance_id takes up to 128 letters, digits, '_', '.' and '-': {instance_id[:200]!r}"
        )
    issue = problem_statement.encode(errors="replace").decode()
    require_issue(issue)
    project = Project(None, settings.projects, Registry(settings.projects).info(repo_full_name))
    commit = Clone(project.repo_folder).commit(commit_hash)
    request = SuggestRequest(
        snapshot=Snapshot(repo=str(project.repo_folder), commit=commit),
        issue=issue,
        solver=Solver(model=settings.model, source_folder=project.info.src_folder or ""),
    )
    folder = project.metadata_folder / "evaluation" / instance_id
    with Lock(settings.home, f"evaluate-{folder}"):
        if settings.embedding_model:
            request.solver.localization = LOCALIZATION_METHOD_SEMANTIC
            # The store is only an output for the user. The index cannot supply its vectors:
            # the index embeds each definition, and the store each whole file.
            source = f"./{project.info.src_folder or ''}"  # /src means src, as in the index
            embeddings = _Configured(settings)
            project.create_vector_store(source, folder / _VECTOR_STORE, embeddings, commit)
        locations, found = wait_for(_solve(settings, request))
        if not found.patch:
            warnings.warn(f"{instance_id} has no patch: {found.failure}", stacklevel=2)
        answer = found.explanation.decode(errors="replace").strip()
        explanation = f"{answer}\n\n{likely_files(locations)}\n".lstrip()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / artifacts.PATCH).write_bytes(found.patch)
        (folder / artifacts.TRAJECTORY).unlink(missing_ok=True)
        if found.trajectory:
            (folder / artifacts.TRAJECTORY).write_bytes(found.trajectory)
        (folder / artifacts.EXPLANATION).write_bytes(explanation.encode())
    paths = [file.path for file in locations.files]
    return Evaluation(folder, paths, explanation, bytes(found.patch))


async def _solve(settings: Settings, request: SuggestRequest) -> tuple[Locations, Suggestion]:
    found = Suggestion()
    async with stack.embedded(settings, [*LOCALIZING, "suggestion"]) as stubs:
        if settings.model:
            await stubs.suggestion.CheckSolver(CheckSolverRequest(solver=request.solver))
        located = await locate(stubs, request.snapshot, request.issue, request.solver)
        request.locations.CopyFrom(located.locations)
        if not settings.model:
            return located.locations, Suggestion(failure="SEAGENT_MODEL is not set")
        async for part in stubs.suggestion.Suggest(request):
            found.add(part)
    return located.locations, found


class _Configured:
    """SEAGENT_EMBEDDING_MODEL, as a store's embedder. Its name is in the keys of cached vectors."""

    def __init__(self, settings: Settings) -> None:
        self.model = settings.embedding_model
        self._embedder = Embedder(settings)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return wait_for(self._embedder.embed(texts))

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
