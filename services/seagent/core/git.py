"""How git is run against other people's servers."""

import posixpath
import re
from urllib.parse import urlsplit

from seagent.core.errors import InvalidInputError
from seagent.core.sanitize import without_secrets

FULL_NAME = re.compile(r"(\w[\w.-]*)/((?!\.+$)[\w.-]+)")  # owner/name
REVISION = re.compile(r"[^-\s:\0][^\s:\0]{0,255}")  # never an option or a refspec
FETCH_SECONDS = 3000
STALL_SECONDS = 120
UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "https:http:git:ssh:file",  # not ext::, which runs a command
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": str(STALL_SECONDS),
}


def require_revision(revision: str) -> None:
    if len(revision) > 256:
        raise InvalidInputError("a commit, branch or tag has at most 256 characters")
    if not REVISION.fullmatch(revision):
        raise InvalidInputError(f"{revision[:100]!r} is not a commit, branch or tag")


def git_login(url: str, username: str, token: str) -> dict[str, str]:
    """Return the environment in which git offers a token to that URL's host alone, and stores none.

    It uses a credential helper, since git would send a fixed header along with a redirect.
    """
    if not token:
        return {}
    home = urlsplit(without_secrets(url))
    helper = f"credential.{home.scheme}://{home.netloc}.helper"
    return {
        "GIT_CONFIG_COUNT": "2",
        "GIT_CONFIG_KEY_0": helper,
        "GIT_CONFIG_VALUE_0": "",  # drops the user's helpers, which would keep the token
        "GIT_CONFIG_KEY_1": helper,
        "GIT_CONFIG_VALUE_1": '!f() { printf "username=%s\\npassword=%s\\n" "$NAME" "$TOKEN"; }; f',
        "NAME": username,
        "TOKEN": token,
    }


def git_message(stderr: str) -> str:
    """Return a GitCommandError's message on one line, without secrets."""
    return without_secrets(" ".join(stderr.strip().removeprefix("stderr:").strip(" '").split()))


def tree_path(folder: str) -> str:
    """Return a user's source folder as git spells it: /src/ is src, and the root is empty."""
    return posixpath.normpath("/" + folder.replace("\\", "/")).strip("/")
