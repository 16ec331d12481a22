"""How long Harbor tasks take on Docker: seagent beside Harbor and bare `docker run`.

usage: python -m benchmarks.harbor HARBOR_PYTHON TASKS.jsonl [--parallelism N]

It converts the dataset. Then all three run its solutions and tests, one after the other, with the
images already loaded. seagent should take at most half of Harbor's time, and 1.25 times the floor.
"""

import argparse
import subprocess
import tempfile
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.grading import seagent
from tests.support import commands
from tests.support.harbor import PASSED, REWARD, run_harbor

BARE = f"""mkdir -p /logs/verifier; bash -c "$1" && bash /solution/solve.sh >&2
bash /tests/test.sh >&2; cat {REWARD}"""


def bare(tasks: Path, parallelism: int) -> int:
    """The floor: the health check, solution and tests in one container, with mounted files."""

    def passes(task: Path) -> bool:
        environment = tomllib.loads((task / "task.toml").read_text())["environment"]
        mounts = [f"--volume={task / name}:/{name}:ro" for name in ("solution", "tests")]
        command = ["docker", "run", "--rm", *mounts, environment["docker_image"], "bash", "-c"]
        command += [BARE, "bare", environment["healthcheck"]["command"]]
        return subprocess.run(command, capture_output=True).stdout == b"1\n"

    with ThreadPoolExecutor(parallelism) as pool:
        return sum(pool.map(passes, sorted(tasks.iterdir())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harbor_python")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--parallelism", type=int, default=2)
    arguments = parser.parse_args()
    at_once = arguments.parallelism
    with tempfile.TemporaryDirectory() as scratch:
        tasks = Path(scratch, "tasks")
        commands.seagent("convert", f"--dataset={arguments.dataset}", "--to=harbor", tasks)

        def ours() -> int:
            count_resolved = seagent(tasks, at_once, Path(scratch))
            return count_resolved()

        def harbor() -> int:
            rewards = run_harbor(arguments.harbor_python, tasks, "oracle", at_once)
            return list(rewards.values()).count(PASSED)

        runners = {
            "bare docker run": lambda: bare(tasks, at_once),
            "seagent": ours,
            "Harbor": harbor,
        }
        seconds: dict[str, float] = {}
        print("| Runner | Reward 1 | Seconds | Against bare |\n| --- | --- | --- | --- |")
        for name, runner in runners.items():
            started = time.monotonic()
            passed = runner()
            seconds[name] = time.monotonic() - started
            ratio = seconds[name] / seconds["bare docker run"]
            print(f"| {name} | {passed} | {seconds[name]:.1f} | {ratio:.2f} |", flush=True)
    print(f"\nseagent takes {seconds['seagent'] / seconds['Harbor']:.2f} of Harbor's time.")


if __name__ == "__main__":
    main()
