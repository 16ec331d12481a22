"""Chooses who answers and who judges. Each key goes only to the server that it was given for."""

from pydantic import SecretStr

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.messages import require_known
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings
from seagent.llm.chat import Chat, read_parameters
from seagent.llm.server import ModelServer
from seagent.qa.assistants import Assistant, Endpoint, Recorded, Seagent
from seagent.qa.judge import Judge
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import RunSpec
from seagent.v1.suggestion_pb2 import AskRequest
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

_ASSISTANTS = {pb.ASSISTANT_RECORDED: Recorded, pb.ASSISTANT_NONE: Assistant}
_ENDPOINT = "--assistant-url or SEAGENT_ASSISTANT_BASE_URL", "SEAGENT_ASSISTANT_API_KEY"
_JUDGE = "SEAGENT_JUDGE_BASE_URL", "SEAGENT_JUDGE_API_KEY"


class Models:
    def __init__(self, settings: Settings, stub: SuggestionServiceStub) -> None:
        def server(url: str | None, key: SecretStr | None, names: tuple[str, str]) -> ModelServer:
            own = settings.model_copy(update={"openai_base_url": url, "openai_api_key": key})
            return ModelServer(own, *names) if url or key else ModelServer(settings)

        self._stub = stub
        self._default_model = settings.model
        self._endpoint_url = without_secrets(settings.assistant_base_url or "")
        self._endpoint = server(settings.assistant_base_url, settings.assistant_api_key, _ENDPOINT)
        self._judge = server(settings.judge_base_url, settings.judge_api_key, _JUDGE)

    @property
    def judge_url(self) -> str:
        """It is empty if there is neither an address nor a key."""
        return self._judge.address

    def assistant(self, spec: RunSpec) -> Assistant:
        asked, options = spec.questions, spec.solver
        require_known(pb.Assistant, asked.assistant, "questions.assistant")
        terms = AskRequest(
            model=asked.model,
            context_tokens=options.context_tokens,
            reply_tokens=options.reply_tokens,
            parameters=options.parameters,
        )
        if asked.assistant != pb.ASSISTANT_ENDPOINT:
            return _ASSISTANTS.get(asked.assistant, Seagent)(self._stub, terms)
        _require_address(asked.assistant_url, self._endpoint_url, "SEAGENT_ASSISTANT_BASE_URL")
        model = asked.model or self._default_model
        if not (model and self._endpoint_url.startswith(("http://", "https://"))):
            raise InvalidInputError("--assistant-url takes an http(s) URL, and needs --model")
        chat = Chat(self._endpoint, model, terms.reply_tokens, read_parameters(terms.parameters))
        return Endpoint(self._stub, terms, self._endpoint_url, chat)

    def judge(self, asked: pb.Questions) -> Judge | None:
        if not asked.judge_model or asked.assistant == pb.ASSISTANT_NONE:
            return None
        if asked.judge_url:
            _require_address(asked.judge_url, self.judge_url, "SEAGENT_JUDGE_BASE_URL")
        return Judge(self._judge, asked.judge_model)

    async def aclose(self) -> None:
        await self._endpoint.close()
        await self._judge.close()


def _require_address(expected: str, configured: str, setting: str) -> None:
    """A caller never chooses where our keys and requests go."""
    if not configured or expected not in ("", configured):
        wanted = without_secrets(expected)[:200] or "the address"
        raise NotReadyError(f"this run needs {setting} set to {wanted}, where Evaluation runs")
