import pytest

import seagent
from tests.client.contract import EpisodeContract, forged_task


@pytest.fixture
def task(dataset, setting):
    return forged_task(dataset, setting("CASES"))


@pytest.fixture
async def client(engine):
    async with seagent.connect_async() as connected:
        yield connected


class TestDockerEpisodes(EpisodeContract):
    pass


async def test_another_episode_with_the_same_patch_is_graded_from_the_cache(client, task):
    for options, cached in [({}, False), ({}, True), ({"cache": False}, False)]:
        async with task.open(client, cpus=1.5, **options) as episode:
            assert (await episode.run("echo $OMP_NUM_THREADS | tee notes.py")).output == "2\n"
            grade = await episode.grade()
        assert (grade.outcome, grade.cached) == ("unresolved", cached)


async def test_a_lost_container_is_a_fault_and_no_reward(client, task, engine):
    async with task.open(client) as episode:
        engine.api.kill(episode.name)
        with pytest.raises(seagent.SeagentError, match="expired"):
            await episode.grade()
