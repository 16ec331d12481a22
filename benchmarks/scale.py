"""How much the controller, Evaluation and the store can take, with SIMULATED test execution.

usage: python -m benchmarks.scale VERIFIED.parquet [--sizes N...] [--s3]

It needs a cluster that has the CRD, and makes a namespace of its own. It starts no Job.
"""

import argparse
import asyncio
import json
import re
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from statistics import mean

from benchmarks.simulation import SimulatedExecution, controller, repeated
from tests.support import s3
from tests.support.cluster import Namespace, evaluation_run
from tests.support.commands import seagent, seagent_json

PARALLELISM, LIMIT = 500, 60
# Three runs that would not share by themselves: (instances, parallelism, seconds an instance).
RIVALS = {"wide": (1200, 500, 1.0), "quick": (2000, 60, 0.5), "slow": (200, 100, 3.0)}


async def run_to_its_end(namespace: Namespace, name: str, uri: str, **spec: object) -> list[float]:
    """Apply an EvaluationRun, and return the moments at which a watch saw its status change."""
    spec |= {"dataset": {"uri": uri}, "predictions": {"uri": "gold"}}
    await asyncio.to_thread(namespace.apply, evaluation_run(name, **spec))
    command = "kubectl", "-n", namespace.name, "get", f"evaluationrun/{name}", "--watch"
    watch = await asyncio.create_subprocess_exec(
        *command, '--output=jsonpath={.status}{"\\n"}', stdout=asyncio.subprocess.PIPE
    )
    moments = []
    async for line in watch.stdout:
        status = json.loads(line.strip() or "{}")
        moments += [time.monotonic()] * bool(status)
        if status.get("phase") in ("Complete", "Failed"):
            break
    watch.terminate()
    await watch.wait()
    assert (status["done"], status["infraErrors"]) == (status["total"], 0), status
    return moments


def upload(dataset: Path, server: str) -> str:
    return seagent("upload", "dataset", dataset, "--server", server).stdout.strip()


async def throughput(dataset: Path, size: int, folder: Path, store: dict[str, str]) -> list[float]:
    execution = SimulatedExecution(dataset, {"large": 2.0})
    file = repeated(dataset, size, folder / "rows")
    with Namespace() as namespace:
        async with controller(execution, namespace.name, folder / f"{size}", **store) as process:
            began = time.monotonic()
            uri = upload(file, process.address)
            applied = time.monotonic()
            writes = await run_to_its_end(namespace, "large", uri, parallelism=PARALLELISM)
            report = seagent_json("report", "large", "--server", process.address)
            reported = time.monotonic()
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    assert len({each["instance_id"] for each in report["instances"]}) == execution.started == size
    seconds = writes[-1] - applied
    busiest = max(sum(first <= each < first + 10 for each in writes) for first in writes)
    figures = [applied - began, seconds, size / seconds, reported - writes[-1]]
    return [*figures, int(peak[1]) * 1024 / 1e6, execution.most, len(writes) / seconds, busiest]


async def sharing(dataset: Path, folder: Path) -> None:
    execution = SimulatedExecution(dataset, {name: rival[2] for name, rival in RIVALS.items()})
    limit = {"SEAGENT_MAX_SANDBOXES": str(LIMIT)}
    with Namespace() as namespace:
        async with controller(execution, namespace.name, folder / "shared", **limit) as process:
            uris = {
                name: upload(repeated(dataset, rival[0], folder / "rows"), process.address)
                for name, rival in RIVALS.items()
            }
            runs, samples = [], []
            for name, uri in uris.items():  # the first has every place when the others come
                spec = {"parallelism": RIVALS[name][1], "cache": False}
                runs.append(asyncio.create_task(run_to_its_end(namespace, name, uri, **spec)))
                await asyncio.sleep(3)
            while not all(run.done() for run in runs):
                samples.append(+execution.running)
                await asyncio.sleep(0.1)
            await asyncio.gather(*runs)
    # From when the last to come has had time for its share, until the first is nearly done.
    together = [sample for sample in samples if len(sample) == len(RIVALS)][:-30]
    print(f"\n| Run | Parallelism | Seconds an instance | Of {LIMIT} places: mean, least, most |")
    print("| --- | --- | --- | --- |")
    for name, (_, parallelism, seconds) in RIVALS.items():
        held = [sample[name] for sample in together]
        print(
            f"| {name} | {parallelism} | {seconds} | {mean(held):.1f}, {min(held)}, {max(held)} |"
        )
        assert mean(held) > 0.8 * LIMIT / len(RIVALS)
    assert execution.most <= LIMIT
    print(f"\nOver {len(together) / 10:.0f} s. At most {execution.most} at once.")


async def main(dataset: Path, sizes: list[int], in_s3: bool) -> None:
    columns = "Upload, s", "Run, s", "Instances a second", "Report, s", "Peak, MB", "At once"
    columns += "Status writes a second", "Most in 10 s"
    print(f"| Instances, simulated | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    with (
        tempfile.TemporaryDirectory() as name,
        s3.s3_server(Path(name, "s3")) if in_s3 else nullcontext() as endpoint,
    ):
        for size in sizes:
            store = {"SEAGENT_STORE_URL": f"s3://{s3.BUCKET}/{size}"} | s3.account(endpoint)
            figures = await throughput(dataset, size, Path(name), store if in_s3 else {})
            print(f"| {size:,} | {' | '.join(f'{n:.3g}' for n in figures)} |", flush=True)
        if not in_s3:
            await sharing(dataset, Path(name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[2300, 23_000])
    parser.add_argument("--s3", dest="in_s3", action="store_true", help="store in SeaweedFS")
    asyncio.run(main(**vars(parser.parse_args())))
