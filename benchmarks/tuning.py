"""Fits the ranking's weights, and measures what each signal adds on repositories left out.

usage: python benchmarks/tuning.py VERIFIED.parquet LITE.parquet

It reads clones from SEAGENT_REPOS, and takes the instances of Verified that are not in Lite. Where
a clone lacks an instance's commit, its newest tag from before the fix was proposed stands in.
"""

import asyncio
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as parquet

from seagent import stack
from seagent.core.logs import configure_logging
from seagent.core.settings import load_settings
from seagent.evaluation.gold import rank_gold
from seagent.localization import weights
from seagent.localization.ranking import SYMBOL_FILES
from seagent.localization.signals import file_signals, gather_evidence, symbol_signals
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1.index_pb2 import SYMBOL_KIND_FUNCTION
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
        shares = np.array([min(1, FULL_SAY / repos[case.repo]) for case in cases])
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

    def report(self, level, names):
        print(f"\n| {len(self.cases)} instances, by {level} | Acc@1 | @3 | @5 | @10 | Loss |")
        scores = self.held_out(names)
        print(self.row("all signals", scores))
        for name in names:
            others = [other for other in names if other != name]
            print(self.row(f"without `{name}`", self.held_out(others)), flush=True)
        fitted = self.fit(self.matrix(names), self.say)
        print(dict(zip(names, fitted.round(2).tolist(), strict=True)))
        return scores


def commit_for(row):
    def git(*arguments):
        command = ["git", "-C", load_settings().repos / row["repo"], *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()

    exact = git("rev-parse", "--verify", "--quiet", f"{row['base_commit']}^{{commit}}")
    return "".join(exact or git("rev-list", "--tags", "-1", f"--before={row['created_at']}"))


async def collect(rows):
    """Return each row's repository, evidence and gold."""
    found = []
    async with stack.embedded(load_settings(), ["snapshot", "index"]) as stubs:
        for row in sorted(rows, key=lambda row: (row["repo"], row["created_at"])):
            if commit := commit_for(row):
                snapshot = Snapshot(repo=row["repo"], commit=commit)
                reader = SnapshotReader(stubs.snapshot, snapshot)
                gold = await rank_gold(reader, row["patch"].encode(), Locations())
                paths = [file.path for file in gold.files]
                if paths and len(await reader.files(paths)) == len(paths):
                    request = LocalizeRequest(snapshot=snapshot, issue=row["problem_statement"])
                    found.append((row["repo"], await gather_evidence(stubs.index, request), gold))
    return found


def file_case(repo, evidence, gold):
    paths = {file.path for file in gold.files}
    is_gold = np.array([file.path in paths for file in evidence.files])
    return Case(repo, file_signals(evidence), is_gold, len(paths))


def function_case(repo, evidence, gold, file_scores):
    best = {at: file_scores[at] for at in np.argsort(-file_scores)[:SYMBOL_FILES]}
    files = [evidence.files[at] for at in best]
    wanted = {(each.path, each.name) for each in gold.functions}
    places = [(file.path, name) for file in files for name in file.names]
    kept = np.array([kind == SYMBOL_KIND_FUNCTION for file in files for kind in file.kinds])
    signals = {name: values[kept] for name, values in symbol_signals(evidence, best).items()}
    return Case(repo, signals, np.array([place in wanted for place in places])[kept], len(wanted))


def main(verified, lite):
    configure_logging("warning")
    barred = set(parquet.read_table(lite)["instance_id"].to_pylist())
    rows = [r for r in parquet.read_table(verified).to_pylist() if r["instance_id"] not in barred]
    found = asyncio.run(collect(rows))
    files = Cases([file_case(*each) for each in found])
    scores = np.split(files.report("file", list(weights.FILE_WEIGHTS)), files.firsts[1:])
    pairs = zip(found, scores, strict=True)
    functions = Cases([function_case(*each, of) for each, of in pairs if each[2].functions])
    functions.report("function", list(weights.SYMBOL_WEIGHTS))


if __name__ == "__main__":
    main(*sys.argv[1:])
