"""Finds the issue that a command was given, and the code that it is about."""

from dataclasses import dataclass

from seagent.cli.texts import read_text
from seagent.client import files
from seagent.core.errors import InvalidInputError
from seagent.core.settings import load_settings


@dataclass(frozen=True)
class Issue:
    text: str
    repo: str
    revision: str
    source_folder: str = ""


def find_issue(argument: str, repo: str | None, revision: str) -> Issue:
    if "://" not in argument:
        if not repo:
            raise InvalidInputError("pass --repo, or give --issue the issue's URL on GitHub")
        return Issue(read_text(argument), files.repo_of(repo), revision)
    from seagent.github.conversations import Conversation, issue_at  # keeps start-up short

    github, number = issue_at(argument, load_settings())
    text, folder = Conversation.fetch(github, number).text(), github.info.src_folder or ""
    if repo:
        return Issue(text, files.repo_of(repo), revision, folder)
    url, branch = github.upstream()
    return Issue(text, url, branch if revision == "HEAD" else revision, folder)
