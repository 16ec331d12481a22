"""The Evaluation service's calls on episodes."""

from seagent.core.limits import bounded
from seagent.evaluation.episodes.pool import Pool
from seagent.rpc.serving import Context
from seagent.rpc.tokens import scoped_token
from seagent.v1 import episodes_pb2 as pb
from seagent.v1.evaluation_pb2_grpc import EvaluationServiceServicer


class EpisodeCalls(EvaluationServiceServicer):
    _episodes: Pool
    _token: str

    async def OpenEpisode(
        self, request: pb.OpenEpisodeRequest, context: Context
    ) -> pb.OpenEpisodeResponse:
        plan = await self._episodes.open(request.spec)
        episode = pb.Episode(
            workspace=plan.workspace,
            instance_id=plan.instance.task.instance_id,
            instruction=plan.instance.problem_statement,
            token=scoped_token(self._token, "workspace", plan.workspace),
        )
        return pb.OpenEpisodeResponse(episode=episode)

    async def PrepareEpisodes(
        self, request: pb.PrepareEpisodesRequest, context: Context
    ) -> pb.PrepareEpisodesResponse:
        count = bounded("count", request.count, 1, 1000)
        return pb.PrepareEpisodesResponse(count=await self._episodes.prepare(request.spec, count))

    async def GradeEpisode(
        self, request: pb.GradeEpisodeRequest, context: Context
    ) -> pb.GradeEpisodeResponse:
        episode = self._episodes.find(request.workspace)
        return pb.GradeEpisodeResponse(grade=await episode.grade(request.step))

    async def CloseEpisode(
        self, request: pb.CloseEpisodeRequest, context: Context
    ) -> pb.CloseEpisodeResponse:
        await self._episodes.close(request.workspace)
        return pb.CloseEpisodeResponse()
