"""The pull requests and issues that a commit's message, or a clone's URL, points at."""

import re
from urllib.parse import urlsplit

from seagent.core.git import FULL_NAME

_PULL_REQUEST = re.compile(
    r"\AMerge pull request #(\d{1,9})\b|\A.*\(#(\d{1,9})\)[ \t\r]*$"
    r"|^See merge request \S*!(\d{1,9})",
    re.MULTILINE,
)
_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:issue\s+)?"
    r"(?:#|gh-|https://[^/\s]+/(?P<repo>[\w.-]+/[\w.-]+)/issues/)(?P<number>\d{1,9})\b",
    re.IGNORECASE,
)
_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^@/]*@)?(?P<host>[^/:]+)(?::\d+)?[:/](?P<name>[^/]+/[^/]+?)(?:\.git)?/?"
)


def pull_request(message: str) -> int:
    """Return the number of the request that a commit merged, or 0."""
    found = _PULL_REQUEST.search(message)
    return int(next(filter(None, found.groups()))) if found else 0


def closed_issues(text: str, repo: str = "") -> list[int]:
    """Return the issues that a text says it closes. A URL counts only if it is in `repo`."""
    ours = (m for m in _CLOSES.finditer(text) if (m["repo"] or repo).lower() == repo.lower())
    return list(dict.fromkeys(int(found["number"]) for found in ours))


def name_on_github(repo: str, origin: str, api_url: str) -> str:
    """Return a repository's owner/name, if it is on the GitHub that has this API."""
    if FULL_NAME.fullmatch(repo):
        return repo
    host = (urlsplit(api_url).hostname or "").removeprefix("api.")
    found = _REMOTE.fullmatch(origin if repo.startswith("/") else repo)
    if (
        found
        and found["host"].lower() in (host, "github.com")
        and FULL_NAME.fullmatch(found["name"])
    ):
        return found["name"]
    return ""
