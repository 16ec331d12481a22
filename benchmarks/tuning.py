"""Fits the ranking's weights, and measures what each signal adds on repositories left out.

usage: python benchmarks/tuning.py VERIFIED.parquet LITE.parquet [MORE.parquet...]

It takes the instances that are not in Lite and whose clones are in SEAGENT_REPOS, so keep out the
clones of MORE that you measure on. Where a clone lacks an instance's commit, its newest tag from
before the fix was proposed stands in.
"""

import asyncio
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow.parquet as parquet

from seagent import stack
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from seagent.evaluation.gold import rank_gold
from seagent.localization import weights
from seagent.localization.ranking import rank
from seagent.localization.signals import Evidence, file_signals, gather_evidence, symbol_signals
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1.evaluation_pb2 import GoldRanks
from seagent.v1.localization_pb2 import LocalizeRequest, Locations
from seagent.v1.snapshot_pb2 import Snapshot

SHRINKAGE = 0.1
FULL_SAY = 50  # a repository with more instances than this has less say for each
OWN_FOLD = 15  # repositories with fewer instances are left out together


@dataclass
class Case:
    repo: str
    signals: dict  # each has a value for each candidate
    is_gold: np.ndarray
    golds: int  # those that are no candidates too
    parts: int = 1  # how many cases its instance has


class Cases:
    """A softmax over each case's candidates, fitted by Newton's method."""

    def __init__(self, cases):
        self.cases = cases
        sizes = [len(case.is_gold) for case in cases]
        self.firsts, self.case_of = np.cumsum(sizes) - sizes, np.arange(len(cases)).repeat(sizes)
        self.is_gold = np.concatenate([case.is_gold for case in cases])
        self.found = np.bincount(self.case_of, self.is_gold)
        self.golds = np.array([case.golds for case in cases])
        self.target = self.is_gold / self.found.clip(1)[self.case_of]
        repos = Counter(case.repo for case in cases)
        shares = np.array([min(1, FULL_SAY / repos[case.repo]) / case.parts for case in cases])
        self.say = np.sqrt(shares / self.golds) * (self.found > 0)
        self.folds = np.array([c.repo if repos[c.repo] >= OWN_FOLD else "" for c in cases])

    def matrix(self, names):
        return np.concatenate(
            [
                np.stack([c.signals.get(name, np.zeros(len(c.is_gold))) for name in names], 1)
                for c in self.cases
            ]
        )

    def log_shares(self, scores):
        return scores - np.logaddexp.reduceat(scores, self.firsts)[self.case_of]

    def loss(self, scores, say):
        return -say[self.case_of] @ (self.target * self.log_shares(scores))

    def fit(self, matrix, say):
        def cost(fitted):
            return self.loss(matrix @ fitted, say) + SHRINKAGE / 2 * fitted @ fitted

        fitted, each = np.zeros(matrix.shape[1]), say[self.case_of]
        while True:
            shares = np.exp(self.log_shares(matrix @ fitted))
            slope = matrix.T @ (each * (shares - self.target)) + SHRINKAGE * fitted
            means = np.add.reduceat(matrix * shares[:, None], self.firsts)
            curve = (matrix.T * (each * shares)) @ matrix - (means.T * say) @ means
            step = np.linalg.solve(curve + SHRINKAGE * np.eye(len(fitted)), slope)
            if slope @ step < 0.01:
                return fitted
            now = cost(fitted)
            while cost(fitted - step) > now:
                step /= 2
            fitted = fitted - step

    def held_out(self, names):
        """Score each case with weights that were fitted without its repository."""
        matrix, scores = self.matrix(names), np.zeros(len(self.is_gold))
        for fold in set(self.folds):
            own = (self.folds == fold)[self.case_of]
            scores[own] = matrix[own] @ self.fit(matrix, self.say * (self.folds != fold))
        return self.log_shares(scores)

    def row(self, label, scores):
        ranks = np.empty(len(scores))
        ranks[np.lexsort((-scores, self.case_of))] = np.arange(len(scores)) + 1
        last = np.maximum.reduceat((ranks - self.firsts[self.case_of]) * self.is_gold, self.firsts)
        hits = [100 * np.mean((self.found >= self.golds) & (last <= k)) for k in (1, 3, 5, 10)]
        loss = self.loss(scores, self.say) / self.say.sum()
        return f"| {label} | {' | '.join(f'{each:.1f}' for each in hits)} | {loss:.3f} |"

    def report(self, title, names):
        print(f"\n| {len(self.cases)} {title} | Acc@1 | @3 | @5 | @10 | Loss |")
        print(self.row("all signals", self.held_out(names)))
        for name in names:
            others = [other for other in names if other != name]
            print(self.row(f"without `{name}`", self.held_out(others)), flush=True)
        fitted = self.fit(self.matrix(names), self.say).round(2).tolist()
        print(by_name := dict(zip(names, fitted, strict=True)))
        return by_name


def commit_for(row):
    def git(*arguments):
        command = ["git", "-C", load_settings().repos / row["repo"], *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()

    exact = git("rev-parse", "--verify", "--quiet", f"{row['base_commit']}^{{commit}}")
    return "".join(exact or git("rev-list", "--tags", "-1", f"--before={row['created_at']}"))


@dataclass
class Found:
    row: dict
    reader: SnapshotReader
    evidence: Evidence
    gold: GoldRanks

    @cached_property
    def gold_files(self):
        paths = {file.path for file in self.gold.files}
        return np.array([file.path in paths for file in self.evidence.files])

    @cached_property
    def gold_symbols(self):
        wanted = {(each.path, each.name) for each in self.gold.functions}
        named = [(file.path, name) in wanted for file in self.evidence.files for name in file.names]
        return named & self.evidence.is_function


async def find(stubs, row, commit, **request):
    """Return a row's evidence and gold, unless the commit lacks a file that the fix changes."""
    snapshot = Snapshot(repo=row["repo"], commit=commit)
    reader = SnapshotReader(stubs.snapshot, snapshot)
    gold = await rank_gold(reader, row["patch"].encode(), Locations())
    paths = [file.path for file in gold.files]
    if not paths or len(await reader.files(paths)) < len(paths):
        return None
    request = LocalizeRequest(snapshot=snapshot, issue=row["problem_statement"], **request)
    return Found(row, reader, await gather_evidence(stubs.index, request), gold)


def services():
    configure_logging("warning")
    return stack.embedded(load_settings(), ["snapshot", "index"])


def rows_of(dataset, without=None):
    barred = set(parquet.read_table(without)["instance_id"].to_pylist()) if without else ()
    rows = [r for r in parquet.read_table(dataset).to_pylist() if r["instance_id"] not in barred]
    return sorted(rows, key=lambda row: (row["repo"], row["created_at"]))


async def collect(rows):
    async with services() as stubs:
        found = [await find(stubs, row, commit) for row in rows if (commit := commit_for(row))]
    return list(filter(None, found))


def function_cases(found):
    """One for each changed file, since a function only competes with those of its own file."""
    evidence, signals = found.evidence, symbol_signals(found.evidence)
    golds = Counter(each.path for each in found.gold.functions)
    for path in sorted(golds.keys() & evidence.numbers):
        own = (evidence.file_of_symbol == evidence.numbers[path]) & evidence.is_function
        if own.any():
            kept = {name: values[own] for name, values in signals.items()}
            yield Case(found.row["repo"], kept, found.gold_symbols[own], golds[path], len(golds))


def file_case(found, symbol_weights):
    signals = symbol_signals(found.evidence)
    scores = sum(symbol_weights.get(name, 0) * values for name, values in signals.items())
    signals = file_signals(found.evidence, scores)
    return Case(found.row["repo"], signals, found.gold_files, len(found.gold.files))


def print_calibration(found):
    """With the weights as they are in weights.py."""
    rankings = [rank(each.evidence) for each in found]
    print("\n| Score, % | Files | Mean | Gold | Symbols | Mean | Gold |")
    for low, high in pairwise([1, 3, 10, 25, 50, 75, 90, 101]):
        cells = []
        for level in ("files", "symbols"):
            scores = 100 * np.exp(np.concatenate([getattr(r, level).scores for r in rankings]))
            is_gold = np.concatenate([getattr(each, f"gold_{level}") for each in found])
            own = (low <= scores) & (scores < high)
            cells += [own.sum(), scores[own].mean(), 100 * is_gold[own].mean()]
        print(f"| {low} to {min(high, 100)} | {' | '.join(f'{cell:.0f}' for cell in cells)} |")


def main(found):
    functions = Cases([case for each in found for case in function_cases(each)])
    fitted = functions.report("changed files, by function", list(weights.SYMBOL_WEIGHTS))
    files = Cases([file_case(each, fitted) for each in found])
    files.report("instances, by file", list(weights.FILE_WEIGHTS))
    print_calibration(found)


if __name__ == "__main__":
    verified, lite, *more = sys.argv[1:]
    rows = [row for dataset in (verified, *more) for row in rows_of(dataset, without=lite)]
    main(asyncio.run(collect(rows)))
