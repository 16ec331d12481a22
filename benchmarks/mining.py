"""What mining costs on Docker: its time beside that of its test runs alone, and its disk.

usage: python -m benchmarks.mining CLONE IMAGE [--test-command C] [--parallelism N] [OPTION...]

Further options, such as --since, go to `seagent mine`. The floor is a bare `docker run` of the test
command on each candidate's files, with and without its fix, as often as mining ran it. Mining
should take at most 1.25 times as long, and leave no image or container.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker

from seagent.core.disk import size_on_disk
from seagent.families.mined.family import PYTEST
from seagent.languages.roles import is_code
from seagent.mining.changes import is_test

_BARE = """mkdir -p /work && cd /work && tar -xi
export PYTHONPATH=$PWD/src:$PWD JUNIT_XML=/tmp/x
"""


def bare_run(arguments: argparse.Namespace, commit: str, is_fixed: bool) -> None:
    def git(*words: str) -> bytes:
        return subprocess.check_output(["git", "-C", arguments.clone, *words])

    changed = git("diff", "--name-only", "--diff-filter=d", f"{commit}^", commit).decode().split()
    tests = list(filter(is_test, changed))
    files = git("archive", commit if is_fixed else f"{commit}^")
    if not is_fixed:  # failing tests can take much longer than passing ones
        files += git("archive", commit, "--", *tests)
    command = ["docker", "run", "--rm", "-i", "--network=none", "--entrypoint=bash"]
    command += [arguments.image, "-c", _BARE + arguments.test_command, "bash"]
    subprocess.run([*command, *filter(is_code, tests)], input=files, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("clone")
    parser.add_argument("image")
    parser.add_argument("--test-command", default=PYTEST)
    parser.add_argument("--parallelism", type=int, default=2)
    arguments, options = parser.parse_known_args()
    engine = docker.from_env()

    with tempfile.TemporaryDirectory() as scratch:
        home, output = Path(scratch, "home"), Path(scratch, "tasks.jsonl")
        command = [sys.executable, "-m", "seagent", "mine", "--json", "--no-network", *options]
        command += [f"--repo={arguments.clone}", f"--image={arguments.image}", f"--output={output}"]
        command += [f"--test-command={arguments.test_command}"]
        command += [f"--parallelism={arguments.parallelism}"]

        def mine() -> tuple[dict, float]:
            began = time.monotonic()
            said = subprocess.check_output(command, env=os.environ | {"SEAGENT_HOME": str(home)})
            return json.loads(said), time.monotonic() - began

        report, seconds = mine()
        stored, written = size_on_disk(home), output.stat().st_size
        _, again = mine()

    left = engine.containers.list(
        all=True, filters={"label": f"seagent.dev/run={report['run_id']}"}
    )
    runs = [
        (each["fix_commit"], number % 2 == 0)
        for each in report["candidates"]
        for number in range(each["test_runs"])
    ]
    began = time.monotonic()
    with ThreadPoolExecutor(arguments.parallelism) as pool:
        list(pool.map(lambda run: bare_run(arguments, *run), runs))
    floor = time.monotonic() - began

    tasks, image = report["funnel"]["tasks"], engine.images.get(arguments.image).attrs["Size"]
    print(f"{tasks} tasks from {report['total']} candidates, in {len(runs)} test runs\n")
    print("| Runner | Seconds | Against bare |\n| --- | --- | --- |")
    for name, taken in {"bare docker run": floor, "seagent mine": seconds, "again": again}.items():
        print(f"| {name} | {taken:.1f} | {taken / floor:.2f} |")
    print(f"\nThe one image has {image / 1e6:,.0f} MB, and {len(left)} containers are left.")
    print(f"A task adds {stored / tasks / 1e3:,.0f} kB to the store, and its row has", end=" ")
    print(f"{written / tasks / 1e3:,.0f} kB.")


if __name__ == "__main__":
    main()
