"""`Project`: a clone, its issues on GitHub and its vector store, behind one object."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from seagent.compat.clone import Clone
from seagent.compat.vector_cache import Embeddings
from seagent.compat.vector_store import StrPath, VectorStore, build_vector_store
from seagent.core.locks import Lock
from seagent.core.settings import load_settings
from seagent.github.client import GitHubRepo
from seagent.github.projects import ProjectInfo

if TYPE_CHECKING:
    from github import Github


class Project:
    """A repository's clone, and its issues on GitHub.

    Making one needs no token and no network, and writes nothing. Only the methods that say so
    call GitHub.

    Args:
        github_token: A token for GitHub. With None, only what is public can be read.
        projects_store: The folder of all projects.
        project_info: Which repository it is.

    Attributes:
        info: The project_info.
        repo_folder: The clone, at `<projects_store>/<owner>/<name>/repo`.
        metadata_folder: `metadata`, beside it.
    """

    def __init__(
        self, github_token: str | None, projects_store: StrPath, project_info: ProjectInfo
    ) -> None:
        self.info = project_info
        folder = Path(projects_store).expanduser().absolute() / project_info.repo_full_name
        self.repo_folder, self.metadata_folder = folder / "repo", folder / "metadata"
        self._token = github_token or ""
        self._clone = Clone(self.repo_folder)

    def get_authenticated_github(self) -> "Github":
        """Make a client for github.com, or for the project's api_url. It sends nothing yet.

        Returns:
            A new PyGithub client, which carries the token if there is one.
        """
        return self._github.client()

    def clone_repository(self) -> None:
        """Clone the repository from GitHub, unless the clone is there already.

        The token is written neither into the clone nor anywhere else.

        Raises:
            seagent.SeagentError: GitHub refused, lacks the repository or cannot be reached.
        """
        with self._lock():
            if not self._clone.exists():
                self._clone.create(*self._github.remote(), self.info.main_branch)
        self.metadata_folder.mkdir(exist_ok=True)

    def pull_latest_changes(self) -> None:
        """Fetch the main branch from GitHub, and move the work tree to its new head.

        Raises:
            seagent.SeagentError: There is no clone, it has uncommitted changes, its main branch
                has diverged, or GitHub failed.
        """
        with self._lock():
            branch = self._main_branch()
            self._clone.fetch(*self._github.remote(), branch)
            self._clone.switch(branch)
            self._clone.fast_forward(branch)

    def reset_to_commit(self, commit_hash: str = "HEAD") -> None:
        """Move the work tree to a commit, without moving any branch. It needs no network.

        Commits that were made on no branch get one, `seagent/kept-<hash>`. Untracked files stay.

        Args:
            commit_hash: A commit, branch or tag. "HEAD" is the head of the main branch, even
                after an earlier reset.

        Raises:
            seagent.SeagentError: There is no such clone or commit, or uncommitted work would
                be lost. Then nothing has changed.
        """
        with self._lock():
            if commit_hash == "HEAD":
                self._clone.switch(self._main_branch())
            else:
                self._clone.switch("--detach", self._clone.commit(commit_hash))

    def post_issue_comment(self, issue_number: int, comment_body: str) -> None:
        """Post a comment on GitHub, as it is given. A request that fails is not repeated.

        Args:
            issue_number: The issue.
            comment_body: Markdown, of at most 65,536 characters.

        Raises:
            seagent.SeagentError: The comment is too long, or GitHub refused it or failed.
        """
        self._github.post_comment(issue_number, comment_body)

    def fetch_issue_comments(self, issue_number: int) -> list[dict[str, Any]]:
        """Fetch all of an issue's comments from GitHub.

        Args:
            issue_number: The issue.

        Returns:
            The comments, oldest first, each as GitHub's API returns it: with "id", "body", "user"
            and more.

        Raises:
            seagent.SeagentError: GitHub refused, lacks the issue or cannot be reached.
        """
        return self._github.comments(issue_number)

    def create_vector_store(
        self,
        source_dir: StrPath,
        uri: StrPath,
        embeddings: Embeddings,
        commit_hash: str | None = None,
    ) -> VectorStore:
        """Do as `seagent.create_vector_store` does, keeping the vectors in the project's metadata.

        Args:
            source_dir: A folder. A relative one is taken from the clone's root.
            uri: A path that ends in .db, or a Milvus server's URL.
            embeddings: Any object with embed_documents and embed_query.
            commit_hash: The commit to take the files from. By default they are read from disk.

        Returns:
            The store.

        Raises:
            seagent.SeagentError: There is no such folder or commit, or Milvus failed.
        """
        source = self.repo_folder / source_dir
        return build_vector_store(source, str(uri), embeddings, commit_hash, self.metadata_folder)

    @property
    def _github(self) -> GitHubRepo:
        return GitHubRepo(self.info, self._token)  # callers may replace `info`

    def _main_branch(self) -> str:
        return self.info.main_branch or self._clone.default_branch()

    def _lock(self) -> Lock:
        return Lock(load_settings().home, f"clone-{self.repo_folder.resolve()}")
