"""Calls GitHub's API, and translates its errors into ours."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from seagent.core.errors import (
    InvalidInputError,
    NotFoundError,
    NotReadyError,
    SeagentError,
    UnavailableError,
)
from seagent.core.git import git_login
from seagent.core.settings import load_settings
from seagent.github.projects import ProjectInfo

if TYPE_CHECKING:
    from github import Github, GithubException
    from github.Issue import Issue

MAX_COMMENT_CHARACTERS = 65_536
_EDITS = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    userContentEdits(first: 100) { nodes { editedAt diff } }
    timelineItems(first: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
      nodes { ... on RenamedTitleEvent { createdAt previousTitle } }
    }
  } }
}"""


class RateLimitedError(UnavailableError):
    """GitHub accepts no more requests for `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is reached. Try again in {seconds:,.0f} s.")
        self.seconds = seconds


class GitHubRepo:
    """One repository on GitHub. Its methods block, and the first call imports PyGithub."""

    def __init__(self, info: ProjectInfo, token: str) -> None:
        self.info = info
        self._token = token.strip()

    def client(self) -> "Github":
        from github import Auth, Github
        from urllib3 import Retry

        # PyGithub's own policy repeats a POST, which could post a comment twice, and sleeps
        # through a rate limit of up to an hour.
        retry = Retry(
            total=2,
            backoff_factor=0.5,
            status_forcelist=(500, 502, 503, 504),
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        return Github(
            base_url=(self.info.api_url or load_settings().github_api_url).rstrip("/"),
            auth=Auth.Token(self._token) if self._token else None,
            per_page=100,
            retry=retry,
            seconds_between_requests=None,
            lazy=True,
        )

    def upstream(self) -> tuple[str, str]:
        """Return the URL to fetch from, and the main branch."""
        name = self.info.repo_full_name
        with self.client() as client, _translating_errors(f"repository {name}"):
            repository = client.get_repo(name)
            if not repository.clone_url:  # PyGithub accepts any page as a reply
                raise NotReadyError(
                    f"{client.requester.base_url} is not GitHub's API. "
                    "That of an Enterprise server is at https://HOST/api/v3."
                )
            return repository.clone_url, self.info.main_branch or repository.default_branch

    def remote(self) -> tuple[str, dict[str, str]]:
        """Return the URL to fetch from, and the environment that logs git in there."""
        url, _ = self.upstream()
        return url, git_login(url, "x-access-token", self._token)

    @contextmanager
    def issue(self, number: int) -> Iterator["Issue"]:
        """Yield an issue, which is fetched when the block first reads from it."""
        name = self.info.repo_full_name
        with self.client() as client, _translating_errors(f"issue {name}#{number}"):
            yield client.get_repo(name).get_issue(number)

    def comments(self, number: int) -> list[dict[str, Any]]:
        with self.issue(number) as issue:
            # The public raw_data would fetch each comment again.
            return [comment._rawData for comment in issue.get_comments()]

    def edits(self, number: int) -> dict[str, Any]:
        """Return an issue's earlier titles and bodies, which only the GraphQL API has."""
        owner, name = self.info.repo_full_name.split("/")
        variables = {"owner": owner, "name": name, "number": number}
        with self.client() as client, _translating_errors(f"issue {owner}/{name}#{number}"):
            _, reply = client.requester.graphql_query(_EDITS, variables)
        return dict(reply["data"]["repository"]["issue"])

    def post_comment(self, number: int, body: str) -> None:
        if len(body) > MAX_COMMENT_CHARACTERS:
            raise InvalidInputError(f"a comment has at most {MAX_COMMENT_CHARACTERS:,} characters")
        with self.issue(number) as issue:
            # If the issue has moved, this learns its new address. GitHub would answer a POST
            # to the old one with 307, which PyGithub treats as success.
            issue.complete()
            issue.create_comment(body)


@contextmanager
def _translating_errors(subject: str) -> Iterator[None]:
    from github import GithubException

    try:
        yield
    except GithubException as error:
        raise _error_of(error, subject) from None
    except RuntimeError as error:  # PyGithub's, for a redirect to another scheme or host
        raise NotReadyError(f"check the API's URL: {str(error).partition(',')[0]}") from None
    except OSError as error:  # requests' errors, whose text may quote a header
        raise UnavailableError(
            f"GitHub does not answer about {subject} ({type(error).__name__}). "
            "Check the network and the API's URL."
        ) from None


def _error_of(error: "GithubException", subject: str) -> SeagentError:
    headers = error.headers or {}
    message = str(error.data.get("message", "") if isinstance(error.data, dict) else "")[:300]
    if error.status in (403, 429):
        if headers.get("retry-after", "").isdecimal():
            return RateLimitedError(int(headers["retry-after"]))
        if headers.get("x-ratelimit-remaining") == "0":
            return RateLimitedError(max(1, int(headers.get("x-ratelimit-reset", 0)) - time.time()))
        if error.status == 429 or "rate limit" in message:
            return RateLimitedError(60)  # the least that GitHub's docs ask for
    if error.status in (401, 403):
        return NotReadyError(f"GitHub refused access to {subject}: {message}. Check the token.")
    if error.status in (404, 410):
        return NotFoundError(f"GitHub has no {subject}, or the token cannot see it")
    kind = InvalidInputError if error.status == 422 else UnavailableError
    return kind(f"GitHub answered {error.status} about {subject}: {message}")
