"""Answers one issue. It opens no workspace, so an issue's text cannot make it run code."""

import asyncio
import hmac

import structlog
from grpc.aio import AioRpcError

from seagent.core.errors import status_of
from seagent.core.settings import Settings, revealed
from seagent.core.usage import cost_of
from seagent.github import comments
from seagent.github.client import GitHubRepo
from seagent.github.conversations import Conversation
from seagent.github.inbox import Event, Inbox
from seagent.github.projects import Registration
from seagent.rpc.channels import Stubs
from seagent.sdk.snapshots import resolve_snapshot
from seagent.sdk.suggestions import Suggestion, locate
from seagent.v1.index_pb2 import BuildIndexRequest
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.suggestion_pb2 import Solver, SuggestRequest
from seagent.v1.usage_pb2 import Usage

_MODEL_TRIES = 3
# Dollars per input and output token if the price is unknown. High, so that the budget holds.
_ASSUMED_PRICE = 15e-6, 75e-6

log = structlog.get_logger()


class Answerer:
    def __init__(self, settings: Settings, stubs: Stubs, inbox: Inbox) -> None:
        self._settings = settings
        self._stubs = stubs
        self._inbox = inbox
        self._github_token = revealed(settings.github_token)

    async def refresh(self, registration: Registration) -> None:
        head = await self._head(GitHubRepo(registration.info, self._github_token))
        request = BuildIndexRequest(snapshot=head, folder=registration.info.src_folder or "")
        await self._stubs.index.BuildIndex(request)
        log.info("indexed", repo=registration.info.repo_full_name, commit=head.commit)

    async def answer(self, event: Event, registration: Registration) -> None:
        repo = GitHubRepo(registration.info, self._github_token)
        thread = await asyncio.to_thread(Conversation.fetch, repo, event.issue)
        # The token is signed, so that nobody else can mark an event as answered.
        secret = revealed(self._settings.github_webhook_secret).encode()
        token = hmac.new(secret, f"answer {event.key}".encode(), "sha256").hexdigest()[:20]
        # We may have been stopped between posting an answer and noting that.
        posted = any(comments.mark(token) in (each.get("body") or "") for each in thread.comments)
        if thread.is_open and not posted:
            budget = registration.monthly_budget
            answer = event.answer or await self._write(event, repo, budget, thread, token)
            self._inbox.keep_answer(event, answer)
            await asyncio.to_thread(repo.post_comment, event.issue, answer)
            log.info("answered", key=event.key)

    async def _write(
        self, event: Event, repo: GitHubRepo, budget: float, thread: Conversation, token: str
    ) -> str:
        solver = Solver(model=self._settings.model, source_folder=repo.info.src_folder or "")
        head = await self._head(repo)
        locations = (await locate(self._stubs, head, thread.text(), solver)).locations
        found, note = Suggestion(), ""
        if solver.model and self._inbox.spent(event.repo) >= budget:
            note = "This month's budget for suggesting patches is used up."
        elif solver.model:
            issue = thread.text(with_answers=True)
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

    async def _head(self, repo: GitHubRepo) -> Snapshot:
        url, branch = await asyncio.to_thread(repo.upstream)
        return await resolve_snapshot(self._stubs.snapshot, url, f"refs/heads/{branch}")


def _dollars(usage: Usage) -> float:
    if (known := cost_of(usage)) is not None:
        return known
    # If the server counts no tokens, assume a prompt of full size.
    tokens = usage.input_tokens or 24_000, usage.output_tokens
    return sum(count * price for count, price in zip(tokens, _ASSUMED_PRICE, strict=True))
