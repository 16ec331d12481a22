"""Mining on Docker, in an image that is built from a Dockerfile."""

import uuid

import seagent as api
from tests.support.commands import read_jsonl, seagent, seagent_json
from tests.support.mining import SMALL, grade_by_hand, mine_words


def test_a_mined_task_runs_from_its_recipe_and_converts(engine, image, tmp_path):
    (dockerfile := tmp_path / "Dockerfile").write_text(f"FROM {image}\nENV MARK={uuid.uuid4()}\n")
    setup = "--setup-command=echo ran >/tmp/setup"
    mined = mine_words(tmp_path, f"--dockerfile={dockerfile}", setup, *SMALL)
    (task,) = read_jsonl(mined)
    built = [task["image"]]
    try:
        assert grade_by_hand(mined, *SMALL) == 1
        engine.images.remove(task["image"])
        with api.connect() as client, client.episode(mined, task["instance_id"]) as episode:
            seen = episode.run("git log --all --format=%H; ls src; cat /tmp/setup").output
            assert seen.split() == [task["base_commit"], "words.py", "ran"]
            episode.write("src/words.py", b"def greet():\n    return 'hello'\n")
            assert episode.grade().reward == 1

        seagent("convert", f"--dataset={mined}", "--to=harbor", tmp_path / "harbor")
        report = seagent_json("run", f"--dataset={tmp_path}/harbor", "--predictions=gold", *SMALL)
        built.append(report["instances"][0]["image"])
        assert report["mean_reward"] == 1
    finally:
        for name in reversed(built):
            engine.images.remove(name)
