import asyncio
import json
import math
import shutil
import signal
import subprocess
import sys

import pytest

import seagent
from seagent.core.errors import AbortedError, InvalidInputError, NotFoundError, NotReadyError
from tests.client.contract import EpisodeContract
from tests.support.calls import eventually
from tests.support.commands import ROOT, read_jsonl, served, write_jsonl
from tests.support.servers import failure
from tests.support.tasks import row


class TestLocalEpisodes(EpisodeContract):
    pass


def test_plain_functions_can_play_an_episode(task):
    with seagent.connect() as client, task.open(client) as episode:
        episode.write("other", "no")
        assert episode.grade().tests == {"test_fix": "failed", "test_old": "passed"}
        assert b"+++ b/other" in episode.diff()
        command = "printf '\\303'; printf '\\251'; until [ -e fixed ]; do sleep 0.05; done; false"
        parts = episode.stream(command)
        assert next(parts) == seagent.client.CommandResult("é")  # while it still runs
        episode.run("echo yes >fixed", session="second")
        assert [part.exit_code for part in parts] == [1]
        assert episode.run("exit").session_restarted
        assert episode.grade().reward == 1


async def test_a_fault_raises_and_grading_can_be_tried_again(client, task, tmp_path, repo):
    async with task.open(client) as episode:
        await episode.write("fixed", "yes")
        shutil.move(tmp_path / "remote", tmp_path / "away")
        shutil.rmtree(tmp_path / "home" / "mirrors")
        with pytest.raises(seagent.SeagentError, match="owner/name"):
            await episode.grade()
        shutil.move(tmp_path / "away", tmp_path / "remote")
        assert (await episode.grade()).reward == 1


async def test_episodes_at_once_keep_apart(client, task):
    async def play(number):
        async with task.open(client) as episode:
            await episode.run(f"N={number}; echo $N >{'fixed' if number % 2 else 'other'}")
            return (await episode.run("echo -n $N")).output, (await episode.grade()).reward

    assert await asyncio.gather(*map(play, range(4))) == [(str(n), n % 2) for n in range(4)]


async def test_a_prepared_episode_is_handed_out_once_and_needs_no_repository(
    client, task, tmp_path
):
    assert await client.prepare(task.dataset, "a", count=2) == 2
    shutil.rmtree(tmp_path / "remote")
    shutil.rmtree(tmp_path / "home" / "mirrors")
    async with task.open(client) as first, task.open(client) as second:
        assert first.name != second.name
        assert (await second.run("ls")).output == "greet.py\n"


async def test_episodes_share_the_servers_places_and_leave_one_for_grading(task, monkeypatch):
    monkeypatch.setenv("SEAGENT_MAX_SANDBOXES", "2")
    async with seagent.connect_async() as client:
        assert await client.prepare(task.dataset, "b", count=5) == 1
        first = await client.open_episode(task.dataset, "a")  # the prepared one gives way
        second = asyncio.create_task(client.open_episode(task.dataset, "a"))
        await first.write("fixed", "yes")
        assert (await first.grade()).reward == 1
        assert not second.done()
        await first.close()
        assert (await (await second).grade()).reward == 0


async def test_an_abandoned_episode_expires_and_frees_its_place(task, monkeypatch):
    monkeypatch.setenv("SEAGENT_MAX_SANDBOXES", "2")
    async with seagent.connect_async() as client:
        abandoned = await client.open_episode(task.dataset, "a", idle_seconds=1)
        async with task.open(client):
            with pytest.raises(NotFoundError, match="expired"):
                await abandoned.grade()


async def test_a_caller_that_gives_up_on_a_prepared_episode_keeps_no_place(task, monkeypatch):
    monkeypatch.setenv("SEAGENT_MAX_SANDBOXES", "2")
    renewing = asyncio.Event()

    async def slowly(_):
        renewing.set()
        await asyncio.Future()

    monkeypatch.setattr("seagent.evaluation.episodes.episode.Episode.renew", slowly)
    async with seagent.connect_async() as client:
        await client.prepare(task.dataset, "a")
        opening = asyncio.create_task(client.open_episode(task.dataset, "a"))
        await renewing.wait()
        opening.cancel()
        async with asyncio.timeout(60), task.open(client) as episode:
            assert (await episode.run("true")).exit_code == 0


@pytest.mark.parametrize(("kills", "reward"), [(1, 1), (2, 0)])
async def test_a_hint_of_a_fault_is_checked_and_then_told(client, task, tmp_path, kills, reward):
    tries = tmp_path / "tries"
    before = f"echo >>{tries}; [ $(wc -l <{tries}) -gt {kills} ] || kill -KILL $$"
    write_jsonl(task.dataset, [row("a", before=before)])
    async with task.open(client) as episode:
        await episode.write("fixed", "yes")
        grade = await episode.grade()
    assert (grade.reward, bool(grade.suspicion)) == (reward, not reward)


async def test_closing_an_episode_ends_its_grading(client, task, tmp_path):
    write_jsonl(task.dataset, [row("a", before=f"touch {tmp_path}/begun; sleep 600")])
    async with task.open(client) as episode:
        await episode.write("fixed", "yes")
        grading = asyncio.create_task(episode.grade())
        await eventually((tmp_path / "begun").exists)
    with pytest.raises(AbortedError, match="closed while it was graded"):
        await grading


async def test_closing_a_client_closes_its_episodes_and_ends_its_calls(client, task):
    async with seagent.connect_async((await client.stubs()).address) as other:
        episode = await other.open_episode(task.dataset, "a")
        await other.start(task.dataset, strategy="external", run_id="r")
        waiting = asyncio.create_task(other.wait("r"))
        await other.runs()
    for call in (waiting, episode.run("true"), other.runs()):
        with pytest.raises(AbortedError, match="client was closed"):
            await call
    with pytest.raises(AbortedError, match="expired or lost"):
        await (await client.workspace(episode.name)).run("true")


def test_a_command_is_checked_and_meets_no_ignored_signal(task):
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as after `python train.py &`
    try:
        with seagent.connect() as client, task.open(client) as episode:
            assert episode.run("sh -c 'kill -INT $$'", session=None).exit_code == 130
            assert episode.run("cat", input="a\ud800").output == "a?"
            for wrong in ({"timeout": 0}, {"timeout": math.inf}, {"input": bytes(5_000_000)}):
                with pytest.raises(InvalidInputError, match=next(iter(wrong))):
                    episode.run("true", **wrong)
    finally:
        signal.signal(signal.SIGINT, before)


async def test_one_place_is_too_few(task, monkeypatch):
    monkeypatch.setenv("SEAGENT_MAX_SANDBOXES", "1")
    async with seagent.connect_async() as client:
        with pytest.raises(NotReadyError, match="2 or more"):
            await client.open_episode(task.dataset, "a")


async def test_a_changed_dataset_is_read_anew(client, task):
    async with task.open(client):
        write_jsonl(task.dataset, [row("a", problem_statement="Another issue")])
    async with task.open(client) as episode:
        assert episode.instruction == "Another issue"


@pytest.mark.parametrize(
    ("instance_id", "options", "said"),
    [
        ("c", {}, "c"),
        ("", {}, "instance_id"),
        ("a", {"model": "m"}, "no option 'model'"),
        ("a", {"idle_seconds": 10**6}, "idle_seconds"),
        ("toothless", {}, "FAIL_TO_PASS"),
    ],
)
async def test_a_wrong_episode_is_refused(client, task, instance_id, options, said):
    write_jsonl(task.dataset, [row("a"), row("toothless", FAIL_TO_PASS=[])])
    with pytest.raises(InvalidInputError, match=said):
        await client.open_episode(task.dataset, instance_id, **options)


def test_an_episode_outlasts_a_restart_of_evaluation(task, monkeypatch):
    with served("snapshot", "execution") as sandboxes:
        for name in ("SNAPSHOT", "INDEX", "LOCALIZATION", "SUGGESTION", "EXECUTION"):
            monkeypatch.setenv(f"SEAGENT_{name}_ADDRESS", sandboxes.address)
        with served("evaluation") as server:
            client = seagent.connect(server.address)
            episode = task.open(client)
            episode.run("NAME=fixed")
        with served("evaluation", listen=server.address), client, episode:
            episode.run("echo yes >$NAME")
            assert episode.grade().reward == 1


def test_the_example_writes_rewards_and_leaves_a_fault_without_one(task, model, tmp_path):
    firsts = ["```bash\necho yes >fixed\n```", "I give up.", failure(500, "The model is down")]
    model.script = lambda messages: firsts.pop() if len(messages) == 2 else "Done."
    example = ROOT / "examples/rollouts.py"
    command = sys.executable, example, task.dataset, "a", "--model=scripted", "--group=3"
    subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    found = {each["reward"]: each for each in read_jsonl(tmp_path / "rollouts.jsonl")}
    advantages = {reward: each.get("advantage") for reward, each in found.items()}
    assert advantages == {1: 0.5, 0: -0.5, None: None}
    assert "echo yes" in json.dumps(found[1]["trajectory"])
