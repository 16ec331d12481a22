"""Chooses who answers and who judges. Each key goes only to the server that it was given for."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from seagent.core.errors import InvalidInputError
from seagent.core.messages import content_hash
from seagent.core.settings import Settings
from seagent.llm.server import ModelServer
from seagent.qa.assistants import Assistant, Endpoint, Recorded, Seagent
from seagent.qa.judge import Judge
from seagent.qa.marking import Marker
from seagent.qa.suites import Placed
from seagent.rpc.channels import Stubs
from seagent.v1.evaluation_pb2 import Provenance
from seagent.v1.suggestion_pb2 import AskRequest

_RULES = 2  # raise this when the marks on the same answers can change


@dataclass(frozen=True)
class Choice:
    terms: AskRequest  # the model and its settings
    url: str | None
    answers: Path | None
    nobody: bool


@asynccontextmanager
async def convened(settings: Settings, stubs: Stubs, choice: Choice) -> AsyncIterator[Marker]:
    """Return a marker whose models have been found to answer."""
    async with AsyncExitStack() as stack:

        def server(url: str | None, key: SecretStr | None, names: tuple[str, str]) -> ModelServer:
            own = settings.model_copy(update={"openai_base_url": url, "openai_api_key": key})
            made = ModelServer(own, *names) if url or key else ModelServer(settings)
            stack.push_async_callback(made.close)
            return made

        assistant, judge = Assistant(stubs.suggestion, choice.terms), None
        if choice.answers:
            assistant = Recorded(stubs.suggestion, choice.terms, choice.answers)
        elif choice.url:
            choice.terms.model = choice.terms.model or settings.model
            if not (choice.terms.model and choice.url.startswith(("http://", "https://"))):
                raise InvalidInputError("--assistant-url takes an http(s) URL, and needs --model")
            names = "--assistant-url", "SEAGENT_ASSISTANT_API_KEY"
            endpoint = server(choice.url, settings.assistant_api_key, names)
            assistant = Endpoint(stubs.suggestion, choice.terms, choice.url, endpoint)
        elif not choice.nobody:
            assistant = Seagent(stubs.suggestion, choice.terms)
        await assistant.check()
        if settings.judge_model and assistant.name:
            names = "SEAGENT_JUDGE_BASE_URL", "SEAGENT_JUDGE_API_KEY"
            judging = server(settings.judge_base_url, settings.judge_api_key, names)
            judge = Judge(judging, settings.judge_model)
            await judge.plain.check()
        yield Marker(stubs, assistant, judge)


def provenance(marker: Marker, suites: list[str], cases: list[Placed], context: str) -> Provenance:
    """`cases` is all that the suites hold, whichever of them are asked."""
    assistant = marker.assistant
    # Without defaults, so that a new field leaves the hashes of old suites as they are.
    digest = content_hash(*(each.case.model_dump_json(exclude_defaults=True) for each in cases))
    return Provenance(
        dataset=", ".join(suites),
        dataset_size=len(cases),
        dataset_revision=f"sha256:{digest}",
        context=context,
        assistant=assistant.name,
        model=assistant.terms.model,
        predictions_revision=assistant.revision,
        judge=marker.judge.plain.model if marker.judge else "",
        grader_version=f"qa rules {_RULES}",
    )
