"""Where seagent's rewards differ from Harbor's, for the oracle and for nop.

usage: python -m benchmarks.parity HARBOR_PYTHON IMAGE [FOLDER...] [--only-folders]

It runs the tasks of tests/support/harbor.py on IMAGE, which is any SWE-bench image, and then those
in each FOLDER. It fails if a reward differs, other than on purpose.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import harbor

AGENTS = {"oracle": "gold", "nop": "none"}
NOT_RUN = "not run"


def by_seagent(folder: Path, predictions: str) -> dict:
    command = [sys.executable, "-m", "seagent", "run", "--json", "--parallelism=2"]
    command += [f"--dataset={folder}", f"--predictions={predictions}", *harbor.ENV_OPTIONS]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"SEAGENT_HOME": home}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return harbor.rewards_in(json.loads(done.stdout))


def rounded(rewards: dict | str | None) -> dict | str | None:
    if not isinstance(rewards, dict):
        return rewards
    return {name: round(float(value), 9) for name, value in sorted(rewards.items())}


def compare(python: str, folder: Path, known: dict) -> list[str]:
    """Print a row for each task and agent, and return how each came out."""
    results = []
    for agent, predictions in AGENTS.items():
        try:
            theirs = harbor.run_harbor(python, folder, agent)
        except harbor.HarborError as error:
            print(f"Harbor refused {folder.name}: {error}", file=sys.stderr)
            theirs = {}
        ours = by_seagent(folder, predictions)
        for name in sorted(ours | theirs):
            pair = [rounded(side.get(name, NOT_RUN)) for side in (theirs, ours)]
            if NOT_RUN in pair:
                result = "not compared"
            elif name in known and pair == [known[name].in_harbor, None] and pair[0]:
                result = "differs on purpose"
            else:
                result = "same" if pair[0] == pair[1] else "DIFFERS"
            print(f"| {name} | {agent} | {pair[0]} | {pair[1]} | {result} |", flush=True)
            results.append(result)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harbor_python")
    parser.add_argument("image")
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--only-folders", action="store_true")
    arguments = parser.parse_args()
    # Apart, since Harbor refuses a whole job if it cannot restrict one task's network.
    own = {} if arguments.only_folders else {"own": harbor.TASKS, "network": harbor.NETWORK_TASKS}
    results = []
    print("| Task | Agent | Harbor | seagent | Result |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, tasks in own.items():
            folder = harbor.write_tasks(Path(scratch, name), arguments.image, tasks)
            results += compare(arguments.harbor_python, folder, tasks)
    for folder in arguments.folders:
        results += compare(arguments.harbor_python, folder, {})
    print("\n" + ", ".join(f"{results.count(each)} {each}" for each in dict.fromkeys(results)))
    sys.exit("DIFFERS" in results or "same" not in results)


if __name__ == "__main__":
    main()
