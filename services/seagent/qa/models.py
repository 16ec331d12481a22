"""Chooses who answers and who judges. Each key goes only to the server that it was given for."""

from seagent.core.errors import InvalidInputError, NotReadyError
from seagent.core.messages import enum_value, require_known
from seagent.core.sanitize import without_secrets
from seagent.core.settings import Settings, revealed
from seagent.llm.registry import Providers
from seagent.llm.server import Account
from seagent.qa.assistants import Assistant, Endpoint, Recorded, Seagent
from seagent.qa.judge import Judge
from seagent.v1 import questions_pb2 as pb
from seagent.v1.evaluation_pb2 import RunSpec
from seagent.v1.model_pb2 import MODEL_API_UNSPECIFIED, ModelApi
from seagent.v1.suggestion_pb2 import AskRequest
from seagent.v1.suggestion_pb2_grpc import SuggestionServiceStub

_ASSISTANTS = {pb.ASSISTANT_RECORDED: Recorded, pb.ASSISTANT_NONE: Assistant}
_ENDPOINT = "--assistant-url or SEAGENT_ASSISTANT_BASE_URL", "SEAGENT_ASSISTANT_API_KEY"
_JUDGE = "SEAGENT_JUDGE_BASE_URL", "SEAGENT_JUDGE_API_KEY"


class Models:
    def __init__(self, settings: Settings, stub: SuggestionServiceStub) -> None:
        endpoint = Account(
            settings.assistant_base_url or "", revealed(settings.assistant_api_key), *_ENDPOINT
        )
        judge = Account(settings.judge_base_url or "", revealed(settings.judge_api_key), *_JUDGE)
        self._stub = stub
        self._default_model = settings.model
        self._endpoint_url = without_secrets(endpoint.url)
        self._endpoint, self._judges = Providers(settings, endpoint), Providers(settings, judge)
        self._judge_api = enum_value(ModelApi, settings.judge_api or "unspecified")
        self._judge_has_own_server = bool(judge)

    def judge_url(self, spec: RunSpec) -> str:
        """It is empty if there is neither an address nor a key."""
        return self._judges.address(spec.questions.judge_model, self._api_of_judge(spec))

    def assistant(self, spec: RunSpec, api: str = "") -> Assistant:
        """`api` is the one that a run began with, if it has begun."""
        asked, options = spec.questions, spec.solver
        require_known(pb.Assistant, asked.assistant, "questions.assistant")
        terms = AskRequest(
            model=asked.model,
            api=enum_value(ModelApi, api) if api else options.api,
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
        asks = self._endpoint.model(model, terms.api, terms.reply_tokens, terms.parameters)
        return Endpoint(self._stub, terms, self._endpoint_url, asks)

    def judge(self, spec: RunSpec) -> Judge | None:
        asked = spec.questions
        if not asked.judge_model or asked.assistant == pb.ASSISTANT_NONE:
            return None
        if asked.judge_url:
            _require_address(asked.judge_url, self.judge_url(spec), "SEAGENT_JUDGE_BASE_URL")
        return Judge(self._judges.model(asked.judge_model, self._api_of_judge(spec)))

    async def aclose(self) -> None:
        await self._endpoint.close()
        await self._judges.close()

    def _api_of_judge(self, spec: RunSpec) -> ModelApi.ValueType:
        shared = MODEL_API_UNSPECIFIED if self._judge_has_own_server else spec.solver.api
        return self._judge_api or shared


def _require_address(expected: str, configured: str, setting: str) -> None:
    """A caller never chooses where our keys and requests go."""
    if not configured or expected not in ("", configured):
        wanted = without_secrets(expected)[:200] or "the address"
        raise NotReadyError(f"this run needs {setting} set to {wanted}, where Evaluation runs")
