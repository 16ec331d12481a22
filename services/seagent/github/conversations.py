"""An issue on GitHub with its comments, as a solver reads it."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_ISSUE_BYTES
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings, revealed
from seagent.github.client import GitHubRepo
from seagent.github.comments import is_ours
from seagent.github.projects import Registry

_ISSUE_URL = re.compile(r"https?://(?:www\.)?([^/@]+)/([^/]+/[^/]+)/issues/(\d{1,10})/?([?#].*)?")


@dataclass(frozen=True)
class Conversation:
    opening: str  # the title, and then the body
    is_open: bool
    comments: list[dict[str, Any]]

    @classmethod
    def fetch(cls, repo: GitHubRepo, number: int) -> "Conversation":
        with repo.issue(number) as issue:
            opening = f"{issue.title}\n\n{issue.body or ''}"
            is_open = issue.state == "open" and not issue.raw_data.get("locked")
        return cls(opening, is_open, repo.comments(number))

    def text(self, with_answers: bool = False) -> str:
        """Return the issue and as many of its latest comments as fit, without those of bots.

        Our own answers help a model follow the thread, but would bias a search to what they name.
        """
        bytes_left = MAX_ISSUE_BYTES - len(self.opening.encode(errors="replace"))
        latest = []
        for comment in reversed(self.comments):
            body, user = comment.get("body") or "", comment.get("user") or {}
            if with_answers if is_ours(body) else not is_bot(user):
                author = "You answered" if is_ours(body) else f"{user.get('login', 'ghost')} wrote"
                entry = f"\n\n{author}:\n\n{body}"
                if (bytes_left := bytes_left - len(entry.encode(errors="replace"))) < 0:
                    break
                latest.append(entry)
        return "".join([self.opening, *reversed(latest)]).encode(errors="replace").decode()


def is_bot(user: dict[str, Any]) -> bool:
    return user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")


def issue_at(url: str, settings: Settings) -> tuple[GitHubRepo, int]:
    """Parse an issue's URL. The token goes only to the configured API, never to the URL's host."""
    parts = _ISSUE_URL.fullmatch(url.strip())
    if not parts:
        raise InvalidInputError(
            f"{without_secrets(url)[:200]} is not like https://github.com/OWNER/NAME/issues/N"
        )
    info = Registry(settings.projects).info(parts[2])
    api_host = urlsplit(info.api_url or settings.github_api_url).netloc.lower()
    if parts[1].lower() not in ("github.com", api_host.removeprefix("api.")):
        raise InvalidInputError(f"for an issue on {parts[1]}, set GITHUB_API_URL to its API")
    return GitHubRepo(info, revealed(settings.github_token)), int(parts[3])
