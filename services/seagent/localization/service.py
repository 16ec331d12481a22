from seagent.core.errors import NotReadyError
from seagent.core.limits import bounded, require_issue
from seagent.core.messages import require_known
from seagent.core.settings import Settings
from seagent.llm.registry import Providers
from seagent.localization.locations import locations_of
from seagent.localization.ranking import rank
from seagent.localization.reranking import Choice, rerank
from seagent.localization.signals import gather_evidence
from seagent.rpc.channels import Stubs
from seagent.rpc.serving import Context, Service
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1 import localization_pb2 as pb
from seagent.v1 import localization_pb2_grpc as rpc


class LocalizationService(rpc.LocalizationServiceServicer, Service):
    name = "seagent.v1.LocalizationService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._stubs = stubs
        self._default_model = settings.model
        self._providers = Providers(settings)

    async def close(self) -> None:
        await self._providers.close()

    async def Localize(self, request: pb.LocalizeRequest, context: Context) -> pb.LocalizeResponse:
        require_issue(request.issue)
        require_known(pb.LocalizationMethod, request.method, "method")
        top = bounded("top", request.top, default=10, most=1000)
        model = request.model or self._default_model
        if request.rerank and not model:
            raise NotReadyError("reranking needs a model. Pass --model or set SEAGENT_MODEL.")
        evidence = await gather_evidence(self._stubs.index, request)
        response = pb.LocalizeResponse(locations=pb.Locations())
        if not evidence.files:
            return response
        ranking, choice = rank(evidence), Choice()
        if request.rerank:
            reader = SnapshotReader(self._stubs.snapshot, request.snapshot)
            chat = self._providers.model(model, request.api)
            choice = await rerank(chat, reader, ranking, request, response)
        response.locations.CopyFrom(locations_of(ranking, choice, top))
        return response
