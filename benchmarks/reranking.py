"""The reranker's ceiling: how often its questions show the gold places. No model is called.

usage: python benchmarks/reranking.py DATASET.parquet [WITHOUT.parquet]

It takes the instances whose commits are in SEAGENT_REPOS. The second question is the one that would
follow a right answer to the first.
"""

import asyncio
import sys
from collections import defaultdict

import numpy as np
from tuning import commit_for, find, rows_of, services

from seagent.llm.prompts import estimate_tokens
from seagent.localization.questions import WITH_CODE, which_definitions, which_files
from seagent.localization.ranking import rank


async def main(*datasets):
    shown, tokens = defaultdict(list), []
    async with services() as stubs:
        for row in rows_of(*datasets):
            commit, issue = row["base_commit"], row["problem_statement"]
            if commit_for(row) != commit or not (found := await find(stubs, row, commit)):
                continue
            evidence, ranking = found.evidence, rank(found.evidence)
            first = which_files(ranking, issue)
            right = [file for file in first.candidates if found.gold_files[file]]
            second = await which_definitions(ranking, issue, right, found.reader)
            tokens.append(sum(estimate_tokens(each.message.text) for each in (first, second)))
            is_right = len(right) == len(found.gold.files)
            shown["Every gold file is in the first call"].append(is_right)
            gold = {(each.path, each.name) for each in found.gold.functions}
            places = [(each.path, each.name) for each in map(evidence.symbol, second.candidates)]
            if gold and is_right:
                shown["Then every gold function is in the second"].append(gold <= set(places))
                shown["And with its code"].append(gold <= set(places[:WITH_CODE]))
    for name, each in shown.items():
        print(f"| {name} | {sum(each)} of {len(each)} | {100 * np.mean(each):.1f} |")
    print(f"Tokens in both calls: {np.mean(tokens):,.0f} on average, and {max(tokens):,} at most")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
