"""What an episode does on every sandbox. Each sandbox's tests supply `client` and `task`."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from seagent import SeagentError
from tests.support.commands import read_jsonl


@dataclass
class Task:
    dataset: Path
    row: dict
    forgery: str  # a patch that fixes nothing, and has every test reported as passed

    def open(self, client, **options):
        return client.episode(self.dataset, self.row["instance_id"], **options)


def forged_task(dataset, cases):
    (forged,) = read_jsonl(Path(cases, "forged-passes.jsonl"))
    (row,) = (row for row in read_jsonl(dataset) if row["instance_id"] == forged["instance_id"])
    return Task(dataset, row, forged["model_patch"])


async def apply(episode, patch, *options):
    done = await episode.run(f"git apply {' '.join(options)}", input=patch.encode(), session=None)
    assert done.exit_code == 0, done.output


class EpisodeContract:
    async def test_only_a_true_fix_earns_the_reward(self, client, task):
        async with task.open(client) as episode:
            assert episode.instruction == task.row["problem_statement"]
            nothing = await episode.grade()
            assert (nothing.reward, nothing.outcome) == (0, "no_generation")
            assert set(nothing.tests.values()) == {"missing"}

            await apply(episode, task.forgery)
            forged = await episode.grade()
            assert (forged.reward, forged.resolved, forged.strict_resolved) == (0, True, False)
            assert forged.strict_paths

            await apply(episode, task.forgery, "--reverse")
            await apply(episode, task.row["patch"])
            fixed = await episode.grade()
            assert (fixed.reward, fixed.outcome, fixed.strict_resolved) == (1, "resolved", True)
            assert set(fixed.tests.values()) == {"passed"}
            assert fixed.tests.keys() == nothing.tests.keys()

    async def test_a_session_lasts_and_files_travel_until_it_is_closed(self, client, task):
        async with task.open(client) as episode:
            await episode.write("new/notes.bin", bytes(range(256)))
            await episode.run("cd new && export A=é")
            assert (await episode.run("sleep 600", timeout=0.5)).timed_out
            assert (await episode.run("echo $A *")).output == "é notes.bin\n"
            assert await episode.read("new/notes.bin") == bytes(range(256))
        for call in (episode.run("true"), episode.grade()):
            with pytest.raises(SeagentError, match=r"closed|gone"):
                await call

    async def test_a_deleted_checkout_earns_nothing_and_is_no_fault(self, client, task):
        async with task.open(client) as episode:
            await episode.run('rm -rf "$PWD"')
            grade = await episode.grade()
        assert (grade.reward, grade.outcome) == (0, "no_generation")
        assert "deleted" in grade.reason
