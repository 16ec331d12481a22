"""How well `qa check` finds invented names, beside whole-word search, and how fast.

usage: SEAGENT_REPOS=CLONES python benchmarks/detection.py benchmarks/answers/held-out.yaml [-v]

A flag is right if it stands on a name that is labelled as invented. Any other flag is wrong, even
one on a name that has no label. Whole-word search is given the labelled names, so it makes no
mistakes in finding them, and flags those with a word that no file or path has.
"""

import asyncio
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import yaml

from seagent import stack
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from seagent.sdk.snapshots import SnapshotReader, is_ordinary, resolve_snapshot
from seagent.stats import wilson_interval
from seagent.v1.index_pb2 import NAME_STATUS_HALLUCINATED, CheckNamesRequest


async def words_of(stubs, snapshot):
    reader = SnapshotReader(stubs.snapshot, snapshot)
    files = list(filter(is_ordinary, await reader.files()))
    blobs = await reader.blobs(file.blob_id for file in files)
    texts = (*blobs.values(), *(file.path.encode() for file in files))
    return {word.decode() for text in texts for word in set(re.findall(rb"\w+", text))}


def stands_on(flag, label):
    """Tell whether one is the other, with more parts before or after it."""
    one, other = (f".{re.sub(r'[(][^()]*[)]', '', each)}." for each in (flag, label))
    return one in other or other in one


def tally(counts, flags, invented):
    wrong = [flag for flag in flags if not any(stands_on(flag, name) for name in invented)]
    missed = [name for name in invented if not any(stands_on(flag, name) for flag in flags)]
    counts.update(found=len(invented) - len(missed), wrong=len(wrong), missed=len(missed))
    return wrong, missed


def share(part, rest):
    low, high = wilson_interval(part, part + rest)
    return f"{part / (part + rest):.3f} ({low:.2f}-{high:.2f})"


async def main(answers, verbose):
    ours, plain, seconds, known, names = Counter(), Counter(), [], {}, 0
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as stubs:
        for answer in answers:
            key = answer["codebase"], answer["revision"]
            if key not in known:
                snapshot, began = await resolve_snapshot(stubs.snapshot, *key), time.perf_counter()
                await stubs.index.CheckNames(CheckNamesRequest(snapshot=snapshot))
                print(f"{key[0]}: ready in {time.perf_counter() - began:.1f} s")
                known[key] = snapshot, await words_of(stubs, snapshot)
            snapshot, words = known[key]
            request, began = CheckNamesRequest(snapshot=snapshot), time.perf_counter()
            request.text = answer["answer"]
            found = (await stubs.index.CheckNames(request)).names
            seconds.append(time.perf_counter() - began)
            flags = [name.text for name in found if name.status == NAME_STATUS_HALLUCINATED]
            wrong, missed = tally(ours, flags, answer["invented"])
            if verbose and (wrong or missed):
                print(f"{answer['question']}\n  wrong: {wrong}\n  missed: {missed}")
            labelled = [*answer["invented"], *answer["real"], *answer["neither"]]
            absent = [n for n in labelled if not words.issuperset(re.findall(r"\w+", n))]
            tally(plain, absent, answer["invented"])
            names += len(labelled)
    print(f"{len(answers)} answers, {names} names, {ours['found'] + ours['missed']} invented")
    for method, counts in {"seagent": ours, "whole-word search": plain}.items():
        precision, recall = (share(counts["found"], counts[kind]) for kind in ("wrong", "missed"))
        print(f"{method}: precision {precision}, recall {recall}")
    median, most = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"a check over gRPC: median {median:.0f} ms, slowest {most:.0f} ms")


if __name__ == "__main__":
    configure_logging("warning")
    asyncio.run(main(yaml.safe_load(Path(sys.argv[1]).read_text())["answers"], "-v" in sys.argv))
