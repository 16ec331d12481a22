"""Fits the weight of embeddings, and measures `semantic` and `hybrid` beside `lexical`.

usage: python benchmarks/embeddings.py VERIFIED.parquet LITE.parquet OWNER/NAME...

It reads clones from SEAGENT_REPOS, and embeds with SEAGENT_EMBEDDING_MODEL. The weights are fitted
on Verified without Lite, and measured on Lite. To spare a CPU, every method searches only the
top-level folder that holds the fix.
"""

import asyncio
import sys
from collections import defaultdict

import numpy as np
from tuning import commit_for, find, rows_of, services

from seagent.evaluation.gold import rank_gold
from seagent.formats.hunks import read_hunks
from seagent.localization.locations import locations_of
from seagent.localization.ranking import rank
from seagent.localization.reranking import Choice
from seagent.reports import accuracy

WEIGHTS = {
    "lexical": [0],
    "semantic": [1, 2, 3, 4, 5, 6, 8, 12],
    "hybrid": [0, 0.5, 1, 1.5, 2, 3, 4, 6],
}


async def collect(stubs, rows):
    found = defaultdict(list)
    for row in rows:
        folders = {path.partition("/")[0] for path in read_hunks(row["patch"].encode())}
        for method in WEIGHTS if len(folders) == 1 else ():
            how = {"method": f"LOCALIZATION_METHOD_{method.upper()}", "source_folder": min(folders)}
            if each := await find(stubs, row, commit_for(row), **how):
                found[method].append(each)
    return found


def losses(found, weight):
    """Return the cross-entropy of the gold files, and of the gold functions."""
    of_files, of_functions = [], []
    for each in found:
        ranking = rank(each.evidence, weight)
        if each.gold_files.any():
            of_files.append(-ranking.files.scores[each.gold_files].mean())
        if each.gold_symbols.any():
            of_functions.append(-ranking.symbols.scores[each.gold_symbols].mean())
    return np.mean(of_files), np.mean(of_functions)


async def main(verified, lite, *repos):
    async with services() as stubs:
        fitting, held_out = [
            await collect(stubs, [row for row in rows if row["repo"] in repos])
            for rows in (rows_of(verified, without=lite), rows_of(lite))
        ]
        print(f"| {len(fitting['lexical'])} to fit on | Weight | Loss, files | Loss, functions |")
        best = {}
        for method, weights in WEIGHTS.items():
            loss = {weight: losses(fitting[method], weight) for weight in weights}
            best[method] = min(weights, key=lambda weight: sum(loss[weight]))
            for weight, (files, functions) in loss.items():
                print(f"| {method} | {weight} | {files:.3f} | {functions:.3f} |")
        print("\n| Method | Weight | Scored | Left out | Acc@1 | Acc@3 | Acc@5 | Acc@10 | MRR |")
        for method, weight in best.items():
            golds = []
            for each in held_out[method]:
                locations = locations_of(rank(each.evidence, weight), Choice(), 100)
                golds.append(await rank_gold(each.reader, each.row["patch"].encode(), locations))
            for level in ("files", "functions"):
                scores = accuracy.scores([[g.rank for g in getattr(gold, level)] for gold in golds])
                print(f"| {method}, {level} | {weight} | {' | '.join(accuracy.row(scores))} |")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
