"""A change's text on GitHub: its issue as it stood before the fix, or else its pull request."""

from datetime import UTC, datetime
from typing import Any

from seagent.core.errors import NotFoundError
from seagent.github.client import GitHubRepo
from seagent.github.conversations import Conversation
from seagent.github.projects import ProjectInfo
from seagent.mining.links import closed_issues, pull_request
from seagent.v1.records_pb2 import Candidate, Instruction

_MAX_ISSUES = 3

Json = dict[str, Any]


def from_github(candidate: Candidate, api_url: str, token: str) -> Instruction | None:
    """It blocks. An outage or a refusal is raised."""
    name, number = candidate.github_repo, pull_request(candidate.messages[0])
    repo = GitHubRepo(ProjectInfo(name, api_url=api_url), token)
    request = _read(repo, number) if number else None
    said = "\n".join([_opening(request) if request else "", *candidate.messages])
    issues = [_read(repo, each) for each in closed_issues(said, name)[:_MAX_ISSUES]]
    if request and "pull_request" not in request:  # as in "Fix the crash (#12)"
        issues, request = [request], None

    fixed = candidate.finding.commit_time.ToDatetime(UTC)
    begun = min(fixed, candidate.start_time.ToDatetime(UTC))
    parts = [
        _as_it_stood(repo, issue, begun)
        for issue in issues
        if issue and "pull_request" not in issue and not _is_later(issue.get("created_at"), fixed)
    ]
    if parts:
        text, flags = "\n\n".join(text for text, _ in parts), ["maybe_edited"]
        return Instruction(text=text, source="issue", flags=flags * any(d for _, d in parts))
    return Instruction(text=_opening(request), source="pull_request") if request else None


def _read(repo: GitHubRepo, number: int) -> Json | None:
    try:
        with repo.issue(number) as issue:
            return issue.raw_data
    except NotFoundError:
        return None


def _as_it_stood(repo: GitHubRepo, issue: Json, moment: datetime) -> tuple[str, bool]:
    """Return its text, and whether later edits may be in it."""
    number, is_doubtful = issue["number"], False
    if _is_later(issue.get("updated_at"), moment):
        try:
            issue = issue | _undone(repo.edits(number), moment)
        except NotFoundError:  # not every server tells
            is_doubtful = True
    comments = [
        comment
        for comment in repo.comments(number)
        if not _is_later(comment.get("updated_at") or comment.get("created_at"), moment)
    ]
    return Conversation(_opening(issue), True, comments).text(), is_doubtful


def _undone(edits: Json, moment: datetime) -> Json:
    """Return the title and the body that later edits replaced."""
    earlier = {}
    renames = sorted(edits["timelineItems"]["nodes"], key=lambda each: each["createdAt"])
    if later := [each for each in renames if _is_later(each["createdAt"], moment)]:
        earlier["title"] = later[0]["previousTitle"]
    # Each holds the whole body, and the first is the original.
    if bodies := sorted(edits["userContentEdits"]["nodes"], key=lambda each: each["editedAt"]):
        standing = [each for each in bodies if not _is_later(each["editedAt"], moment)]
        earlier["body"] = (standing or bodies[:1])[-1]["diff"]
    return earlier


def _opening(issue: Json) -> str:
    return f"{issue['title']}\n\n{issue.get('body') or ''}".encode(errors="replace").decode()


def _is_later(time: str | None, moment: datetime) -> bool:
    return bool(time and datetime.fromisoformat(time) > moment)
