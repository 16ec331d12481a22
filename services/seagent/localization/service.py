import grpc

from seagent.localization.ranking import localize
from seagent.runtime.channels import Stubs
from seagent.runtime.messages import bounded, require_issue, require_known
from seagent.runtime.serving import Context, Service
from seagent.runtime.settings import Settings
from seagent.v1 import localization_pb2 as pb
from seagent.v1 import localization_pb2_grpc as rpc


class LocalizationService(rpc.LocalizationServiceServicer, Service):
    name = "seagent.v1.LocalizationService"

    def __init__(self, settings: Settings, stubs: Stubs) -> None:
        self._index = stubs.index

    def register(self, server: grpc.aio.Server) -> None:
        rpc.add_LocalizationServiceServicer_to_server(self, server)

    async def Localize(self, request: pb.LocalizeRequest, context: Context) -> pb.LocalizeResponse:
        require_issue(request.issue)
        require_known(pb.LocalizationMethod, request.method, "method")
        locations = await localize(
            self._index,
            request.snapshot,
            request.issue,
            semantic=request.method == pb.LOCALIZATION_METHOD_SEMANTIC,
            top=bounded("top", request.top, default=10, most=1000),
        )
        return pb.LocalizeResponse(locations=locations)
