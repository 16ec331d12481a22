"""What it costs to list runs, with 100 and with 10,000 in the store.

usage: python -m benchmarks.listing [folder] [s3]

A real run of one task is copied under new ids, as a release with no listing would have stored
them. S3 is SeaweedFS on loopback, so `weed` must be on PATH. Each figure is the CPU time of
seagent's process, as the median of several tries that alternate between the two stores.
"""

import asyncio
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from obstore.store import LocalStore, from_url

from seagent.core.settings import load_settings
from seagent.runs import listing
from seagent.runs.records import RunRecords
from seagent.store import Store
from seagent.v1.records_pb2 import RunListing
from tests.support import s3
from tests.support.commands import served, write_jsonl
from tests.support.pages import get
from tests.support.repos import Repo
from tests.support.tasks import row

SIZES, TRIES, LOADS = (100, 10_000), 5, 10


def command(*arguments):
    """Run seagent, and return its CPU seconds."""

    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    subprocess.run([sys.executable, "-m", "seagent", *arguments], check=True, capture_output=True)
    return spent() - before


async def copy_run(source, count):
    original, target = RunRecords(source, "original"), Store(load_settings())
    plan, state = await original.plan(), await original.last_state()
    url = target.location("")
    objects = from_url(url) if "://" in url else LocalStore(url)  # faster, as it does not sync

    async def store_one(number):
        files = {}
        for name, record, run in (("plan", plan, plan.run), ("states/00000000", state, state)):
            run.run_id = f"run-{number}"
            run.create_time.FromSeconds(1_700_000_000 + number)
            plan.fingerprint = f"{number:064}"
            header = f"seagent-record 1 {record.DESCRIPTOR.full_name}\n".encode()
            files[f"runs/{run.run_id}/{name}"] = header + record.SerializeToString()
        for key, data in files.items():
            await objects.put_async(key, data)

    for first in range(0, count, 50):
        await asyncio.gather(*map(store_one, range(first, first + 50)))


async def make_check_due():
    store = Store(load_settings())
    await store.put(listing.KEY, RunListing(runs=(await store.get(listing.KEY, RunListing)).runs))


def after_a_pause():
    asyncio.run(make_check_due())
    return command("runs")


@contextmanager
def front_page():
    """Yield a function that returns the server's CPU seconds for one load of the page."""
    with served("ui") as ui:

        def spent():
            fields = Path(f"/proc/{ui.pid}/stat").read_text().rpartition(")")[2].split()
            return sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK")

        def load():
            before = spent()
            for _ in range(LOADS):
                assert len(re.findall('href="/runs/', get(f"http://{ui.address}/").text)) == 50
            return (spent() - before) / LOADS

        load()
        yield load


def measure(place, root, source, start):
    def use(size):
        os.environ["SEAGENT_STORE_URL"] = f"{root}/{size}"

    first, pages, taken = {}, {}, {}
    with ExitStack() as stack:
        for size in SIZES:
            use(size)
            asyncio.run(copy_run(source, size))
            first[size] = [command("runs")]
            pages[size] = stack.enter_context(front_page())
        trials = {
            "The inspector's front page": lambda size: pages[size](),
            "`seagent runs`": lambda _: command("runs"),
            "`seagent runs`, after ten minutes": lambda _: after_a_pause(),
            "`seagent run` of one task": lambda _: command(*start),
        }
        for name, trial in trials.items():
            taken[name] = {size: [] for size in SIZES}
            for size in SIZES * TRIES:
                use(size)
                taken[name][size].append(trial(size))
    for name, seconds in (taken | {"The first `seagent runs` after an upgrade": first}).items():
        few, many = (statistics.median(seconds[size]) for size in SIZES)
        print(f"| {place} | {name} | {few:.3f} | {many:.3f} | {many / few:.2f} |", flush=True)


def main(places):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["SEAGENT_HOME"] = f"{scratch}/home"
        os.environ.pop("SEAGENT_STORE_URL", None)
        Repo(folder / "repo").commit({"a.py": ""})
        tasks = write_jsonl(folder / "tasks.jsonl", [row("a", repo=folder / "repo")])
        start = "run", "--dataset", tasks, "--predictions=gold", "--sandbox=local"
        command(*start, "--run-id=original")
        source = Store(load_settings())
        print("| Store | CPU seconds of | 100 runs | 10,000 runs | Ratio |")
        if "folder" in places:
            measure("A folder", scratch, source, start)
        if "s3" in places:
            with s3.s3_server(folder / "s3") as endpoint:
                os.environ.update(s3.account(endpoint))
                measure("S3", f"s3://{s3.BUCKET}", source, start)


if __name__ == "__main__":
    main(sys.argv[1:] or ["folder", "s3"])
