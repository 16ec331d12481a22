"""Disturbs real, uncached runs, and compares their verdicts with those of undisturbed ones.

usage: python -m benchmarks.faults TASKS.jsonl REPOS INSTANCE... [--trials N] [--seed N]

It needs Docker, a cluster that has the CRD, the instances' images on both, and `weed`. Every run
starts from an empty SEAGENT_HOME, clones over HTTP, stores in S3 and runs the real tests. The model
is scripted, so the verdicts say nothing about a solver.
"""

import argparse
import json
import os
import random
import re
import shutil
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.deployments import Cluster, Deployment, Laptop
from benchmarks.workloads import scripted_model, verdicts_in, workloads
from tests.support import s3
from tests.support.commands import read_jsonl
from tests.support.github import TOKEN, GitHub
from tests.support.outages import UNAVAILABLE, Relay
from tests.support.servers import ScriptedModel

OUTAGES = "model", "git", "store"
# Each comes at a random request to a server that its victim is then working with.
KILLS = {"snapshot": "git", "index": "git", "localization": "git", "suggestion": "model"}
KILLS |= {"execution": "store", "evaluation": "store", "CLI": "store"}
_PLAN = {
    (Cluster, "pipeline"): "snapshot index suggestion evaluation git pod",
    (Cluster, "agent"): "localization execution model store pod evaluation+pod",
    (Cluster, "installed"): "suggestion execution evaluation pod",
    (Cluster, "harbor"): "suggestion execution evaluation pod execution+model",
    (Cluster, "episodes"): "execution evaluation store pod",
    (Cluster, "mining"): "snapshot execution evaluation pod",
    (Laptop, "pipeline"): "model git CLI",
    (Laptop, "agent"): "CLI+store",
    (Laptop, "installed"): "model CLI",
    (Laptop, "harbor"): "store CLI CLI+model",
    (Laptop, "mining"): "git CLI",
}
# In turn from each way of running, so that a few trials already cover them all.
_TURNS = zip_longest(*([(*way, each) for each in faults.split()] for way, faults in _PLAN.items()))
TRIALS = list(filter(None, chain.from_iterable(_TURNS)))
_NOTICED = re.compile(r"\] fault |run started.*run started", re.DOTALL)


@dataclass
class Outcome:
    verdicts: dict[str, list]
    ranking: object  # its scores, after reranking
    noticed: bool  # a step was taken again, or the run resumed
    requests: dict[str, int]
    disturbed: bool  # the fault came before the run was over
    left_behind: int
    crashes: int
    seconds: float


class Bench:
    def __init__(self, stack: ExitStack, rows: list[dict], repos: Path, folder: Path) -> None:
        self.folder, hosted = folder, folder / "repos"
        hosted.mkdir()
        for owner in repos.iterdir():
            (hosted / owner.name).symlink_to(owner)
        self.workloads = workloads(rows, folder, hosted)
        model = stack.enter_context(ScriptedModel())
        model.script = scripted_model(rows)
        self.servers = {
            "model": model.url,
            "git": stack.enter_context(GitHub(hosted)).url,
            "store": stack.enter_context(s3.s3_server(folder / "s3")),
        }

    def run(self, kind: type[Deployment], work: str, *disturbances) -> tuple[Outcome, Path]:
        name = f"trial-{uuid.uuid4().hex[:8]}"
        (folder := self.folder / name).mkdir()
        with ExitStack() as stack:
            relays = {key: stack.enter_context(Relay(url)) for key, url in self.servers.items()}
            environment = os.environ | s3.account(relays["store"].url)
            environment |= {
                "SEAGENT_HOME": str(folder / "home"),
                "SEAGENT_STORE_URL": f"s3://{s3.BUCKET}/{name}",
                "SEAGENT_GIT_URL": f"{relays['git'].url}/{{owner}}/{{name}}",
                "SEAGENT_GIT_TOKEN": TOKEN,
                "SEAGENT_LOG_LEVEL": "info",
                "SEAGENT_MODEL": "scripted",
                "OPENAI_BASE_URL": f"{relays['model'].url}/v1",
            }
            deployment = stack.enter_context(kind(name, folder, environment))
            began, over = time.monotonic(), threading.Event()
            with ThreadPoolExecutor(2) as pool:
                hits = [pool.submit(each, deployment, relays, over) for each in disturbances]
                try:
                    report = deployment.run(self.workloads[work])
                finally:
                    over.set()
            return Outcome(
                ranking=report.get("localization"),
                noticed=bool(_NOTICED.search(deployment.logs())),
                verdicts=verdicts_in(report),
                requests={key: relay.requests for key, relay in relays.items()},
                disturbed=all(hit.result() for hit in hits),
                seconds=time.monotonic() - began,
                left_behind=len(deployment.left_behind()),
                crashes=deployment.logs().count("Traceback"),
            ), folder


def disturbance(fault: str, chance: random.Random, usual: dict[str, int], instances: int):
    """Return what brings the fault about, and tells whether it did."""
    point, delay = chance.random(), chance.random()
    seconds, answer = chance.uniform(5, 60), chance.choice([b"", UNAVAILABLE])

    def outage(deployment: Deployment, relays: dict[str, Relay], over: threading.Event) -> bool:
        relays[fault].fail(seconds, after=int(0.8 * point * usual[fault]), answer=answer)
        over.wait()
        return bool(relays[fault].refused)

    def kill(deployment: Deployment, relays: dict[str, Relay], over: threading.Event) -> bool:
        server = KILLS[fault] if usual[KILLS[fault]] else "store"
        while relays[server].requests <= 0.7 * point * usual[server]:
            if over.wait(0.01):
                return False
        time.sleep(delay * (2 if fault == "index" else 0.4))
        if in_time := deployment.finished() < instances:
            deployment.kill(fault)
        return in_time

    def delete_a_pod(deployment: Cluster, relays: dict[str, Relay], over: threading.Event) -> bool:
        seen: set[str] = set()
        while len(seen) <= int(3 * point) and not over.wait(0.3):
            seen.update(deployment.pods())
        how = ["--force", "--grace-period=0"] if answer else ["--wait=false"]
        how.append("--ignore-not-found")
        while not over.wait(0.1 + 2 * delay):
            pods = deployment.pods()
            if pods and deployment.namespace.kubectl("delete", "pod", pods[-1], *how):
                return True
        return False

    return outage if fault in OUTAGES else delete_a_pod if fault == "pod" else kill


def main(
    tasks: Path, repos: Path, instances: list[str], trials: int, seed: int, at_once: int
) -> bool:
    by_id = {row["instance_id"]: row for row in read_jsonl(tasks)}
    folder, totals = Path(tempfile.mkdtemp(prefix="faults-")), defaultdict(Counter)

    def trial(number: int) -> None:
        chance = random.Random(f"{seed}-{number}")
        kind, work, fault = TRIALS[number % len(TRIALS)]
        usual = undisturbed[kind, work]
        faults = (
            disturbance(f, chance, usual.requests, len(usual.verdicts)) for f in fault.split("+")
        )
        outcome, logs = bench.run(kind, work, *faults)
        expected, found = usual.verdicts, outcome.verdicts
        harm = Counter(
            lost=len(expected.keys() - found.keys()),
            changed=sum(found[name] != expected[name] for name in found),
            rankings=int(outcome.ranking != usual.ranking),
            left=outcome.left_behind,
            crashes=outcome.crashes,
        )
        totals[kind.__name__, work].update(
            harm, trials=1, hit=outcome.disturbed, noticed=outcome.noticed, all=len(found)
        )
        said = f"{json.dumps(+harm)} in {logs}" if +harm else "unharmed"
        how = f"{kind.__name__} {work} {fault}{'' if outcome.disturbed else ' (too late)'}"
        print(f"{number} {how}, {outcome.seconds:.0f} s: {said}", file=sys.stderr, flush=True)

    with ExitStack() as stack, ThreadPoolExecutor(at_once) as pool:
        bench = Bench(stack, [by_id[name] for name in instances], repos.resolve(), folder)
        ways = list(dict.fromkeys(each[:2] for each in TRIALS[:trials]))
        undisturbed = dict(zip(ways, pool.map(lambda way: bench.run(*way)[0], ways), strict=True))
        for (kind, work), outcome in undisturbed.items():
            said = [verdict[:2] for verdict in outcome.verdicts.values()]
            print(f"{kind.__name__} {work}, {outcome.seconds:.0f} s: {said}", file=sys.stderr)
            outcomes = {verdict[0] for verdict in said}
            assert len(outcomes) == 2 and "infra_error" not in outcomes, folder
        list(pool.map(trial, range(trials)))

    columns = (
        "On",
        "Work",
        "Trials",
        "In mid-run",
        "Retried or resumed",
        "Verdicts",
        "Lost",
        "Changed",
    )
    columns += "Rankings changed", "Left behind", "Tracebacks"
    print(f"| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    every = sum(totals.values(), Counter())
    for names, counts in [*sorted(totals.items()), (("All", ""), every)]:
        keys = "trials", "hit", "noticed", "all", "lost", "changed", "rankings", "left", "crashes"
        print(f"| {' | '.join([*names, *(str(counts[key]) for key in keys)])} |")
    unharmed = every.keys() <= {"trials", "hit", "noticed", "all"}
    if sound := unharmed and all(counts["hit"] for counts in totals.values()):
        shutil.rmtree(folder)
    return sound


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("repos", type=Path, help="a folder of clones, as owner/name")
    parser.add_argument("instances", nargs="+", help="three or more")
    parser.add_argument("--trials", type=int, default=len(TRIALS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=2)
    sys.exit(not main(**vars(parser.parse_args())))
