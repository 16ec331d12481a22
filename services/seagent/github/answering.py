"""Answers one issue. It opens no workspace, so no stranger's words can make it run code."""

import asyncio
import hmac

import structlog
from grpc.aio import AioRpcError

from seagent.core.errors import status_of
from seagent.core.settings import Settings, revealed
from seagent.core.usage import cost_of
from seagent.github.inbox import Event, Inbox
from seagent.project import comments
from seagent.project.conversations import Conversation, project_of
from seagent.project.hosting import upstream_of
from seagent.project.info import Registration
from seagent.project.project import Project
from seagent.rpc.channels import Stubs
from seagent.sdk.snapshots import resolve_snapshot
from seagent.sdk.suggestions import Suggestion, locate
from seagent.v1.index_pb2 import BuildIndexRequest
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, SuggestRequest
from seagent.v1.usage_pb2 import Usage

_MODEL_TRIES = 3
# Dollars for a token in and out, where the price is unknown: high, so that the cap still holds.
_ASSUMED_PRICE = 15e-6, 75e-6

log = structlog.get_logger()


class Answerer:
    def __init__(self, settings: Settings, stubs: Stubs, inbox: Inbox) -> None:
        self._settings = settings
        self._stubs = stubs
        self._inbox = inbox

    async def refresh(self, registration: Registration) -> None:
        head = await self._head(project_of(self._settings, registration.info))
        request = BuildIndexRequest(snapshot=head, folder=registration.info.src_folder or "")
        await self._stubs.index.BuildIndex(request)
        log.info("indexed", repo=registration.info.repo_full_name, commit=head.commit)

    async def answer(self, event: Event, registration: Registration) -> None:
        project = project_of(self._settings, registration.info)
        talk = await asyncio.to_thread(Conversation.fetch, project, event.issue)
        # Nobody else can work the token out, and so pass an event off as answered.
        secret = revealed(self._settings.github_webhook_secret).encode()
        token = hmac.new(secret, f"answer {event.key}".encode(), "sha256").hexdigest()[:20]
        # We may have been stopped between posting an answer and noting that.
        posted = any(comments.mark(token) in (each.get("body") or "") for each in talk.comments)
        if talk.is_open and not posted:
            answer = event.answer or await self._write(event, registration, project, talk, token)
            self._inbox.keep_answer(event, answer)
            await asyncio.to_thread(project.post_issue_comment, event.issue, answer)
            log.info("answered", key=event.key)

    async def _write(
        self,
        event: Event,
        registration: Registration,
        project: Project,
        talk: Conversation,
        token: str,
    ) -> str:
        solver = Solver(model=self._settings.model, source_folder=project.info.src_folder or "")
        head = await self._head(project)
        locations = (await locate(self._stubs, head, talk.text(), solver)).locations
        found, note = Suggestion(), ""
        if solver.model and self._inbox.spent(event.repo) >= registration.monthly_budget:
            note = "This month's budget for suggesting patches is used up."
        elif solver.model:
            issue = talk.text(with_answers=True)
            request = SuggestRequest(snapshot=head, issue=issue, locations=locations, solver=solver)
            try:
                async for part in self._stubs.suggestion.Suggest(request):
                    self._inbox.charge(event.repo, _dollars(part.receipt.usage))
                    found.add(part)
            except AioRpcError as error:
                if event.tries + 1 < _MODEL_TRIES:
                    raise
                log.error("the model failed", key=event.key, error=status_of(error)[1])
                found, note = Suggestion(), "The model could not be asked for a patch."
        explanation = found.explanation.decode(errors="replace")
        return comments.comment(
            token, head.commit, locations, explanation, bytes(found.patch), note
        )

    async def _head(self, project: Project) -> Snapshot:
        client = await asyncio.to_thread(project.get_authenticated_github)  # a slow import
        url, branch = await asyncio.to_thread(upstream_of, client, project.info)
        return await resolve_snapshot(self._stubs.snapshot, url, f"refs/heads/{branch}")


def _dollars(usage: Usage) -> float:
    if (known := cost_of(usage)) is not None:
        return known
    # A server that counts no tokens is taken to have read a whole prompt.
    tokens = usage.input_tokens or 24_000, usage.output_tokens
    return sum(count * price for count, price in zip(tokens, _ASSUMED_PRICE, strict=True))
