"""What indexing one large repository costs, beside bm25s, at its own size and at ten times that.

usage: python benchmarks/indexing.py CLONE COMMIT ISSUE_FILE

Linux only. Memory is the sum of the peaks of the server and its parser.
"""

import asyncio
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from peers import PlainBm25, texts_at

from seagent.core.settings import load_settings
from seagent.rpc.channels import connect
from seagent.v1.index_pb2 import BuildIndexRequest
from seagent.v1.localization_pb2 import LocalizeRequest
from seagent.v1.snapshot_pb2 import Snapshot

SEAGENT = [sys.executable, "-m", "seagent"]


def commit(clone: Path, texts: dict[str, str], parent: str = "") -> str:
    stream = b"commit refs/heads/main\ncommitter b <b@invalid> 0 +0000\ndata 0\n"
    files = (
        b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(text.encode()), text.encode())
        for path, text in texts.items()
    )
    stream += (f"from {parent}\n" if parent else "").encode() + b"".join(files)
    subprocess.run(["git", "-C", clone, "fast-import", "--quiet"], input=stream, check=True)
    return subprocess.check_output(["git", "-C", clone, "rev-parse", "main"], text=True).strip()


def copies(texts: dict[str, str], number: int) -> dict[str, str]:
    """Each further copy has another letter in place of a vowel, so that its text is new."""
    vowels = [("", ""), *((a, b) for a in "aou" for b in "yqz")][:number]
    return {
        (f"copy{n}/" if n else "") + path: re.sub(rf"(?<!cl){old}(?!r\b|t\b)", new, text)
        if n
        else text
        for n, (old, new) in enumerate(vowels)
        for path, text in texts.items()
    }


def peak_mib(pid: int) -> float:
    own = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    children = "".join(f.read_text() for f in Path(f"/proc/{pid}/task").glob("*/children"))
    return own + sum(map(peak_mib, map(int, children.split())))


def seconds(action) -> float:
    began = time.monotonic()
    action()
    return time.monotonic() - began


async def over_grpc(address: str, pid: int, first: Snapshot, second: Snapshot, issue: str) -> list:
    async def timed(call, request) -> float:
        began = time.monotonic()
        await call(request)
        return time.monotonic() - began

    async with connect(load_settings().caller, lambda _: address) as stubs:
        cold = await timed(stubs.index.BuildIndex, BuildIndexRequest(snapshot=first))
        memory = peak_mib(pid)
        changed = await timed(stubs.index.BuildIndex, BuildIndexRequest(snapshot=second))
        query = LocalizeRequest(snapshot=second, issue=issue)
        queries = [await timed(stubs.localization.Localize, query) for _ in range(21)]
    return [cold, memory, changed, statistics.median(queries)]


def ours(first: Snapshot, second: Snapshot, issue: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as home, tempfile.NamedTemporaryFile() as log:
        environment = os.environ | {"SEAGENT_HOME": home}
        serve = ["serve", "snapshot", "index", "localization", "--listen", "127.0.0.1:0"]
        with subprocess.Popen([*SEAGENT, *serve], env=environment, stderr=log) as server:
            try:
                while not (address := re.search(r"127\.0\.0\.1:\d+", Path(log.name).read_text())):
                    assert server.poll() is None
                    time.sleep(0.1)
                text = issue.read_text()
                figures = asyncio.run(over_grpc(address[0], server.pid, first, second, text))
            finally:
                server.terminate()
        command = [*SEAGENT, "localize", "--repo", second.repo, "--issue", issue]
        runs = [
            seconds(lambda: subprocess.check_output(command, env=environment)) for _ in range(5)
        ]
    return [*figures, statistics.median(runs)]


def theirs(first: Snapshot, issue: Path) -> list[float]:
    began = time.monotonic()
    index = PlainBm25(texts_at(Path(first.repo), first.commit))
    built = time.monotonic() - began
    query = statistics.median(seconds(lambda: index.rank(issue.read_text())) for _ in range(21))
    return [built, peak_mib(os.getpid()), built, query]


def main(clone: str, revision: str, issue: str) -> None:
    texts = texts_at(Path(clone), revision)
    largest = sorted((p for p in texts if p.endswith(".py")), key=lambda p: -len(texts[p]))[:10]
    print("| | Cold, s | Peak, MiB | Ten files changed, s | Warm query, s | Warm command, s |")
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as repo:
            subprocess.run(["git", "init", "-q", "--bare", "-b", "main", repo], check=True)
            first = Snapshot(repo=repo, commit=commit(Path(repo), copies(texts, size)))
            edits = {path: f"{texts[path]}\n\ndef added():\n    pass\n" for path in largest}
            second = Snapshot(repo=repo, commit=commit(Path(repo), edits, first.commit))
            rows = {"seagent": ours(first, second, Path(issue))}
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
                rows["bm25s"] = alone.submit(theirs, first, Path(issue)).result()
        for name, figures in rows.items():
            print(f"| {name}, {size}x | {' | '.join(f'{f:.4g}' for f in figures)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
