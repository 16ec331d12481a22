"""GitHub's API: a client for it, and what its failures mean to us."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from seagent.core.errors import (
    InvalidInputError,
    NotFoundError,
    NotReadyError,
    SeagentError,
    UnavailableError,
)
from seagent.project.info import ProjectInfo

if TYPE_CHECKING:
    from github import Github, GithubException

MAX_COMMENT_CHARACTERS = 65_536


class RateLimitedError(UnavailableError):
    """GitHub wants no request for a while."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is reached. Try again in {seconds:,.0f} s.")
        self.seconds = seconds


def github_client(api_url: str, token: str) -> "Github":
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
        base_url=api_url.rstrip("/"),
        auth=Auth.Token(token) if token else None,
        per_page=100,
        retry=retry,
        seconds_between_requests=None,
        lazy=True,
    )


def upstream_of(client: "Github", info: ProjectInfo) -> tuple[str, str]:
    """Return the URL to fetch a project from, and its main branch. It closes the client."""
    with client, explained(f"repository {info.repo_full_name}"):
        repository = client.get_repo(info.repo_full_name)
        if not repository.clone_url:  # PyGithub takes any page for an answer
            raise NotReadyError(
                f"{client.requester.base_url} is not GitHub's API. "
                "That of an Enterprise server is at https://HOST/api/v3."
            )
        return repository.clone_url, info.main_branch or repository.default_branch


@contextmanager
def explained(subject: str) -> Iterator[None]:
    """Turn the client's errors about a repository or an issue into ours."""
    from github import GithubException

    try:
        yield
    except GithubException as error:
        raise _meaning(error, subject) from None
    except RuntimeError as error:  # PyGithub's, for a redirect to another scheme or host
        raise NotReadyError(f"check the API's URL: {str(error).partition(',')[0]}") from None
    except OSError as error:  # requests' errors, whose text may quote a header
        raise UnavailableError(
            f"GitHub does not answer about {subject} ({type(error).__name__}). "
            "Check the network and the API's URL."
        ) from None


def _meaning(error: "GithubException", subject: str) -> SeagentError:
    headers = error.headers or {}
    said = str(error.data.get("message", "") if isinstance(error.data, dict) else "")[:300]
    if error.status in (403, 429):
        if headers.get("retry-after", "").isdecimal():
            return RateLimitedError(int(headers["retry-after"]))
        if headers.get("x-ratelimit-remaining") == "0":
            return RateLimitedError(max(1, int(headers.get("x-ratelimit-reset", 0)) - time.time()))
        if error.status == 429 or "rate limit" in said:
            return RateLimitedError(60)  # the least that GitHub's docs ask for
    if error.status in (401, 403):
        return NotReadyError(f"GitHub refused access to {subject}: {said}. Check the token.")
    if error.status in (404, 410):
        return NotFoundError(f"GitHub has no {subject}, or the token cannot see it")
    kind = InvalidInputError if error.status == 422 else UnavailableError
    return kind(f"GitHub answered {error.status} about {subject}: {said}")
