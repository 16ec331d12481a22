"""How well and how fast seagent localizes, beside plain BM25 and one vector for each file.

usage: python benchmarks/localization.py DATASET.parquet [ONNX_MODEL]

It takes the instances whose commits are in SEAGENT_REPOS. seagent starts each repository with an
empty SEAGENT_HOME, and its time is the whole command's.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as parquet
from peers import FileVectors, PlainBm25, texts_at

from seagent.reports import accuracy
from seagent.snapshot.repository import Repository


def run_seagent(rows: list[dict]) -> list[dict]:
    with tempfile.TemporaryDirectory() as home:
        dataset = Path(home, "dataset.jsonl")
        dataset.write_text("".join(f"{json.dumps(row, default=str)}\n" for row in rows))
        arguments = ["run", "--dataset", dataset, "--stop-after", "localize", "--json"]
        report = subprocess.check_output(
            [sys.executable, "-m", "seagent", *arguments],
            env=os.environ | {"SEAGENT_HOME": home},
            stderr=subprocess.DEVNULL,
        )
    return json.loads(report)["instances"]


def gold_ranks(instance: dict, ranking: list[str]) -> list[int]:
    ranks = {path: rank for rank, path in enumerate(ranking, 1)}
    return [ranks.get(gold["path"], 0) for gold in instance["gold_files"]]


def main(dataset: str, model: str = "") -> None:
    clones, by_repo = Path(os.environ["SEAGENT_REPOS"]), defaultdict(dict)
    for row in parquet.read_table(dataset).to_pylist():
        if (clone := Repository.open(clones / row["repo"])) and clone.commit(row["base_commit"]):
            by_repo[row["repo"]][row["instance_id"]] = row
    ranks, vectors = defaultdict(list), FileVectors(model)
    print("| Repository | Instances | seagent, s | bm25s, s | Ratio | seagent's Acc@1 | Acc@5 |")
    for repo, rows in sorted(by_repo.items(), key=lambda item: -len(item[1])):
        began = time.monotonic()
        instances = run_seagent(list(rows.values()))
        ours, theirs = time.monotonic() - began, 0
        for instance in instances:
            for level in ("files", "functions"):
                ranks[f"seagent, {level}"].append([g["rank"] for g in instance[f"gold_{level}"]])
            row, began = rows[instance["instance_id"]], time.monotonic()
            texts, issue = texts_at(clones / repo, row["base_commit"]), row["problem_statement"]
            ranks["bm25s, files"].append(gold_ranks(instance, PlainBm25(texts).rank(issue)))
            theirs += time.monotonic() - began
            if model:
                ranks["vectors, files"].append(gold_ranks(instance, vectors.rank(texts, issue)))
        own = accuracy.scores(ranks["seagent, files"][-len(rows) :])
        hits = " | ".join(f"{100 * own[name]['value']:.0f}" for name in ("acc@1", "acc@5"))
        times = f"{ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}"
        print(f"| {repo} | {len(rows)} | {times} | {hits} |", flush=True)
    print("\n| Method | Scored | Left out | Acc@1 | Acc@3 | Acc@5 | Acc@10 | MRR |")
    for method, each in ranks.items():
        print(f"| {method} | {' | '.join(accuracy.row(accuracy.scores(each)))} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
