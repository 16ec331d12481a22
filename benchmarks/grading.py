"""How long grading takes on Docker: seagent beside bare `docker run` and the official harness.

usage: python benchmarks/grading.py TASKS.jsonl [--parallelism N]

All three grade the gold patches, one after the other, with the images already loaded.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from swebench.harness.grading import get_eval_report
from swebench.harness.utils import make_test_spec


def bare(tasks: Path, parallelism: int, folder: Path) -> Callable[[], int]:
    """The floor: apply the patch and run the script. Reading the logs is not timed."""
    rows = [json.loads(line) for line in tasks.read_text().split("\n") if line]
    specs = [make_test_spec(row) for row in rows]

    def run(row: dict, spec) -> None:
        script = (
            f"cd /testbed && git apply - <<'EOF_PATCH'\n{row['patch']}\nEOF_PATCH\n"
            f"cat >/eval.sh <<'EOF_SCRIPT'\n{spec.eval_script}\nEOF_SCRIPT\nbash /eval.sh 2>&1"
        )
        with (folder / spec.instance_id).open("wb") as log:
            subprocess.run(["docker", "run", "--rm", spec.image, "bash", "-c", script], stdout=log)

    def resolved(spec) -> bool:
        prediction = {"instance_id": spec.instance_id, "model_patch": ""}
        report = get_eval_report(spec, prediction, folder / spec.instance_id, False)
        return report[spec.instance_id]["resolved"]

    with ThreadPoolExecutor(parallelism) as pool:
        list(pool.map(run, rows, specs))
    return lambda: sum(map(resolved, specs))


def official(tasks: Path, parallelism: int, folder: Path) -> Callable[[], int]:
    command = [sys.executable, "-m", "swebench.harness.run_evaluation", "--run_id=benchmark"]
    options = [f"--dataset_name={tasks}", "--predictions_path=gold", f"--max_workers={parallelism}"]
    subprocess.run([*command, *options], cwd=folder, capture_output=True, check=True)
    return lambda: json.loads((folder / "gold.benchmark.json").read_text())["resolved_instances"]


def seagent(tasks: Path, parallelism: int, folder: Path, *more: str) -> Callable[[], int]:
    command = [sys.executable, "-m", "seagent", "run", "--json", "--predictions=gold", *more]
    options = [f"--dataset={tasks}", f"--parallelism={parallelism}"]
    environment = os.environ | {"SEAGENT_HOME": str(folder / "home")}
    done = subprocess.run([*command, *options], env=environment, capture_output=True, check=True)
    return lambda: json.loads(done.stdout)["resolved"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--parallelism", type=int, default=2)
    arguments = parser.parse_args()
    runners = {
        "bare docker run": bare,
        "seagent, no cache": lambda *inputs: seagent(*inputs, "--no-cache"),
        "official harness": official,
        "seagent, from the cache": seagent,
    }
    floor = 0.0
    print("| Runner | Resolved | Seconds | Against bare |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for name, runner in runners.items():
            started = time.monotonic()
            resolved = runner(arguments.tasks.resolve(), arguments.parallelism, Path(folder))
            seconds = time.monotonic() - started
            floor = floor or seconds
            print(f"| {name} | {resolved()} | {seconds:.1f} | {seconds / floor:.2f} |", flush=True)


if __name__ == "__main__":
    main()
