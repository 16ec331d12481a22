"""Checks a delivery and puts it in the inbox. GitHub waits ten seconds, so the work comes later."""

import hmac
import json
from typing import Any
from urllib.parse import parse_qs

import structlog
from fastapi import FastAPI, Request
from fastapi.responses import PlainTextResponse

from seagent.core.errors import SeagentError
from seagent.core.limits import MIB
from seagent.github.comments import is_ours
from seagent.github.conversations import is_bot
from seagent.github.inbox import Event, Inbox
from seagent.github.projects import Registry
from seagent.rpc.http import read_body

_MAX_BYTES = 25 * MIB  # GitHub sends nothing larger
_WANTED = {("issues", "opened"), ("issue_comment", "created"), ("push", None)}

log = structlog.get_logger()


def webhook_app(secret: bytes, registry: Registry, inbox: Inbox) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.get("/healthz")
    async def health() -> PlainTextResponse:
        return PlainTextResponse("ok")

    @app.post("/")
    @app.post("/webhook")
    async def deliver(request: Request) -> PlainTextResponse:
        signature = request.headers.get("X-Hub-Signature-256", "")
        body = await read_body(request, _MAX_BYTES) if signature else b""
        if body is None:
            return PlainTextResponse(f"the limit is {_MAX_BYTES // MIB} MiB", 413)
        expected = f"sha256={hmac.new(secret, body, 'sha256').hexdigest()}"
        if not hmac.compare_digest(signature.encode(), expected.encode()):
            return PlainTextResponse("the signature is missing or wrong", 401)
        try:
            # A form is what a new webhook sends, unless it is set to JSON.
            text = parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body
            event = _event(request.headers.get("X-GitHub-Event", ""), json.loads(text), registry)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return PlainTextResponse(f"this is no payload of GitHub's: {error!r}"[:300], 400)
        except SeagentError as error:
            log.error("cannot read a project", error=str(error))
            return PlainTextResponse("the project's record is broken", 500)
        if isinstance(event, str):
            return PlainTextResponse(f"ignored: {event}")
        if not inbox.add(event):
            return PlainTextResponse("accepted before")
        log.info("accepted", key=event.key)
        return PlainTextResponse("accepted", 202)

    return app


def _event(kind: str, payload: dict[str, Any], registry: Registry) -> Event | str:
    """Return the work that a delivery asks for, or why there is none."""
    if (kind, payload.get("action")) not in _WANTED:
        return "not a new issue, a new comment or a push"
    project = registry.find(payload["repository"]["full_name"])
    if not project:
        return "the repository has not been added"
    repo = project.info.repo_full_name
    if kind == "push":
        branch = project.info.main_branch or payload["repository"]["default_branch"]
        on_main = payload["ref"] == f"refs/heads/{branch}" and not payload.get("deleted")
        key = f"{repo}@{payload.get('after', 'push')}"
        return Event(key, repo) if on_main else "not a push to the main branch"
    issue = payload["issue"]
    written = payload["comment"] if kind == "issue_comment" else issue
    if "pull_request" in issue:
        return "a pull request"
    if issue["state"] != "open":
        return "the issue is closed"
    if is_bot(written.get("user") or {}) or is_ours(written.get("body") or ""):
        return "written by a bot"
    number, comment = int(issue["number"]), 0 if written is issue else int(written["id"])
    return Event(f"{repo.lower()}#{number}/{comment}", repo, number)
