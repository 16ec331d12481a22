"""The calls on images."""

import hashlib
import tempfile
import uuid
from collections.abc import AsyncIterator

from seagent.core.images import built_image, redirected
from seagent.core.limits import MAX_COMMAND_SECONDS, MAX_CONTEXT_BYTES, bounded, require_size
from seagent.core.settings import Settings
from seagent.execution.specs import require_fields
from seagent.rpc.serving import Context
from seagent.sandboxes import Sandbox
from seagent.v1 import execution_pb2 as pb
from seagent.v1 import execution_pb2_grpc as rpc


class ImageCalls(rpc.ExecutionServiceServicer):
    _sandbox: Sandbox
    _settings: Settings

    async def InspectImage(
        self, request: pb.InspectImageRequest, context: Context
    ) -> pb.InspectImageResponse:
        digest = await self._sandbox.image_digest(self._image(request.image), request.ask_registry)
        return pb.InspectImageResponse(digest=digest)

    async def RemoveImage(
        self, request: pb.RemoveImageRequest, context: Context
    ) -> pb.RemoveImageResponse:
        await self._sandbox.remove_image(self._image(request.image))
        return pb.RemoveImageResponse()

    async def BuildImage(
        self, request_iterator: AsyncIterator[pb.BuildImageRequest], context: Context
    ) -> pb.BuildImageResponse:
        """The name comes from the content, so no caller can pass its image off as another's."""
        first = await anext(requests := aiter(request_iterator), pb.BuildImageRequest())
        seconds = bounded("timeout_seconds", first.timeout_seconds, 600, MAX_COMMAND_SECONDS)
        with tempfile.TemporaryFile() as archive:
            digest = hashlib.sha256(first.data)
            archive.write(first.data)
            async for request in requests:
                digest.update(request.data)
                archive.write(request.data)
                require_size("the image's folder", archive.tell(), MAX_CONTEXT_BYTES)
            require_fields({"data": archive.tell()})
            archive.seek(0)
            image = built_image(digest.hexdigest())
            spec = pb.SandboxSpec(
                key=pb.ExecutionKey(run_uid=str(uuid.uuid4()), instance_id="image"),
                environment=pb.Environment(image=self._image(image)),
                command="sleep 60",
                limits=pb.Limits(
                    timeout_seconds=seconds, cpus=0.1, memory_mib=64, disk_mib=64, no_network=True
                ),
            )
            await self._sandbox.build(spec, archive)
        return pb.BuildImageResponse(image=image)

    def _image(self, named: str) -> str:
        require_fields({"image": named})
        return redirected(named, self._settings.image_rewrites, self._settings.image_mirror)
