"""Tokens with a scope. Each is signed with the server's own token, so none has to be stored."""

import hmac
import string
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote

from seagent.core.errors import PermissionDeniedError, UnauthenticatedError

Scope = Literal["workspace", "agent"]

# The calls that a scope allows, each with the field that must name the token's subject.
_RIGHTS: dict[str, dict[str, str]] = {
    "workspace": {
        f"/seagent.v1.ExecutionService/{call}": "workspace"
        for call in ("RunCommand", "StreamCommand", "ReadFile", "WriteFile", "ReadDiff")
    },
    "agent": {
        "/seagent.v1.EvaluationService/ClaimAssignment": "run_id",
        "/seagent.v1.EvaluationService/SubmitAssignment": "",  # its id cannot be guessed
    },
}


@dataclass(frozen=True)
class Restriction:
    """A call may go on only if a field of its first message has this value."""

    field: str
    subject: str


def bearer(token: str) -> str:
    """Return the authorization header that carries a token."""
    return f"Bearer {quote(token, safe=string.punctuation)}"


def scoped_token(server_token: str, scope: Scope, subject: str) -> str:
    """Return a token for one workspace, or one run's agents. An open server needs none."""
    return server_token and _signed(server_token, scope, subject)


def admit(server_token: str, header: str, method: str) -> Restriction | None:
    """Raise an error unless the authorization header allows the call."""
    if not server_token or _same(header, bearer(server_token)):
        return None
    scope, _, rest = header.removeprefix("Bearer ").partition(".")
    subject = unquote(rest.rpartition(".")[0])
    if scope not in _RIGHTS or not _same(header, bearer(_signed(server_token, scope, subject))):
        raise UnauthenticatedError(
            "the server's token is missing or wrong. Set SEAGENT_TOKEN, "
            "or send the header `authorization: Bearer TOKEN`."
        )
    if (field := _RIGHTS[scope].get(method)) is None:
        call = method.rpartition("/")[2]
        raise PermissionDeniedError(f"a token with the scope {scope} cannot call {call}")
    return Restriction(field, subject) if field else None


def _signed(server_token: str, scope: str, subject: str) -> str:
    claim = f"{scope}.{quote(subject)}"
    return f"{claim}.{hmac.new(server_token.encode(), claim.encode(), 'sha256').hexdigest()}"


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(), expected.encode())
