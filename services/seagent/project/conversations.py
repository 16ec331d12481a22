"""An issue on GitHub with its comments, as a solver reads it."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_ISSUE_BYTES
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings, revealed
from seagent.project.comments import is_ours
from seagent.project.hosting import explained
from seagent.project.info import ProjectInfo, Registry
from seagent.project.project import Project

_ISSUE_URL = re.compile(r"https?://(?:www\.)?([^/@]+)/([^/]+/[^/]+)/issues/(\d{1,10})/?([?#].*)?")


@dataclass(frozen=True)
class Conversation:
    opening: str  # the title, and then the body
    is_open: bool
    comments: list[dict[str, Any]]

    @classmethod
    def fetch(cls, project: Project, number: int) -> "Conversation":
        name = project.info.repo_full_name
        with project.get_authenticated_github() as client, explained(f"issue {name}#{number}"):
            issue = client.get_repo(name).get_issue(number)
            opening = f"{issue.title}\n\n{issue.body or ''}"
            is_open = issue.state == "open" and not issue.raw_data.get("locked")
        return cls(opening, is_open, project.fetch_issue_comments(number))

    def text(self, with_answers: bool = False) -> str:
        """Return the issue and as many of its latest comments as fit, but for bots'.

        Our own answers help a model to follow the talk, but a search would find what they name.
        """
        room = MAX_ISSUE_BYTES - len(self.opening.encode(errors="replace"))
        latest = []
        for comment in reversed(self.comments):
            body, user = comment.get("body") or "", comment.get("user") or {}
            if with_answers if is_ours(body) else not is_bot(user):
                author = "You answered" if is_ours(body) else f"{user.get('login', 'ghost')} wrote"
                said = f"\n\n{author}:\n\n{body}"
                if (room := room - len(said.encode(errors="replace"))) < 0:
                    break
                latest.append(said)
        return "".join([self.opening, *reversed(latest)]).encode(errors="replace").decode()


def is_bot(user: dict[str, Any]) -> bool:
    return user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")


def project_of(settings: Settings, info: ProjectInfo) -> Project:
    return Project(revealed(settings.github_token), settings.projects, info)


def issue_at(url: str, settings: Settings) -> tuple[Project, int]:
    """Read an issue's address. The token goes to the configured API alone, whatever it says."""
    parts = _ISSUE_URL.fullmatch(url.strip())
    if not parts:
        raise InvalidInputError(
            f"{without_secrets(url)[:200]} is not like https://github.com/OWNER/NAME/issues/N"
        )
    known = Registry(settings.projects).find(parts[2])
    info = known.info if known else ProjectInfo(parts[2])
    api_host = urlsplit(info.api_url or settings.github_api_url).netloc.lower()
    if parts[1].lower() not in ("github.com", api_host.removeprefix("api.")):
        raise InvalidInputError(f"for an issue on {parts[1]}, set GITHUB_API_URL to its API")
    return project_of(settings, info), int(parts[3])
