"""Pairs two runs' results by id, and says how far their difference could be chance."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from statistics import fmean
from typing import NamedTuple

from google.protobuf.message import Message

from seagent.core.errors import InvalidInputError
from seagent.core.messages import enum_name
from seagent.core.usage import add_usage
from seagent.core.words import abridged
from seagent.runs.measures import MEASURES, headlines, scores_of
from seagent.stats import rewards, sign_test_p
from seagent.stats.answers import hallucinations, is_settled, missing_facts
from seagent.v1 import comparison_pb2 as pb
from seagent.v1.evaluation_pb2 import RUN_STATE_COMPLETE, STAGE_GRADE, Result, Run, RunKind

_SOURCES = (
    "dataset",
    "dataset_revision",
    "grader_version",
    "embedding_model",
    "judge",
    "context",
    "agent",
    "agent_digest",
)


class _Pair(NamedTuple):
    name: str
    repo: str
    before: float
    after: float


class Finished:
    """A run with its results, by instance."""

    def __init__(self, run: Run, results: Sequence[Result]) -> None:
        self.run = run
        self.results: dict[str, list[Result]] = defaultdict(list)
        for result in sorted(results, key=lambda result: result.sample):
            self.results[result.instance_id].append(result)
        self.faults = {result.instance_id for result in results if not is_settled(result)}

    def attempts(self, instance_id: str, other: "Finished") -> list[Result]:
        """Return as many as the other run has.

        Where success is rare, a mean of several mostly beats a single attempt by the same solver,
        and the sign test would call that real.
        """
        return self.results[instance_id][: len(other.results[instance_id])]

    def scores(self, instance_id: str, other: "Finished") -> dict[tuple[str, str], float]:
        """Return the means over an instance's attempts, by measure and id."""
        found = defaultdict(list)
        for result in self.attempts(instance_id, other):
            for name, scores in scores_of(self.run, result):
                for measure, score in scores.items():
                    found[measure, name].append(score)
        return {key: fmean(values) for key, values in found.items()}


def compare(before: Finished, after: Finished) -> pb.Comparison:
    names = before.run.run_id, after.run.run_id
    if before.run.kind != after.run.kind:
        kinds = [enum_name(RunKind, each.run.kind) for each in (before, after)]
        raise InvalidInputError(f"{names[0]} is a {kinds[0]} run, and {names[1]} a {kinds[1]} run")
    ids = sorted((before.results.keys() & after.results.keys()) - before.faults - after.faults)
    pairs: dict[str, list[_Pair]] = defaultdict(list)
    for each in ids:
        old, new = before.scores(each, after), after.scores(each, before)
        repo = before.results[each][0].repo
        for key in filter(new.__contains__, old):
            pairs[key[0]].append(_Pair(key[1], repo, old[key], new[key]))
    if unknown := _not_strictly_known(before, after, ids):
        pairs.pop("strict_resolved", None)
    if not pairs:
        raise InvalidInputError(
            f"{names[0]} and {names[1]} have no id that both measured without a fault"
        )
    measured = [name for name in MEASURES if name in pairs]
    return pb.Comparison(
        before=_side(before, after, ids),
        after=_side(after, before, ids),
        measures=[_measure(name, pairs[name], name in headlines(measured)) for name in measured],
        warnings=_warnings(before, after, ids, unknown, pairs),
    )


def _not_strictly_known(before: Finished, after: Finished, ids: list[str]) -> list[str]:
    """Only what is resolved can lack a strict verdict, so a rate over the rest would be too low."""
    if not before.run.spec.stop_after == after.run.spec.stop_after == STAGE_GRADE:
        return []
    return [
        each
        for each in ids
        if not all(
            result.in_place or result.HasField("strict_resolved")
            for result in before.attempts(each, after) + after.attempts(each, before)
        )
    ]


def _measure(name: str, pairs: list[_Pair], is_headline: bool) -> pb.Measure:
    measure = pb.Measure(name=name, overall=_change("", pairs), headline=is_headline)
    if is_headline:
        by_repo = defaultdict(list)
        for pair in pairs:
            by_repo[pair.repo].append(pair)
        measure.repos.extend(_change(repo, by_repo[repo]) for repo in sorted(by_repo))
        measure.gained.extend(pair.name for pair in pairs if pair.after > pair.before)
        measure.lost.extend(pair.name for pair in pairs if pair.after < pair.before)
    return measure


def _change(repo: str, pairs: list[_Pair]) -> pb.RateChange:
    def estimate(total: float, interval: tuple[float, float]) -> pb.Estimate:
        return pb.Estimate(value=round(total, 9) / len(pairs), low=interval[0], high=interval[1])

    old, new = [pair.before for pair in pairs], [pair.after for pair in pairs]
    gained, lost = sum(p.after > p.before for p in pairs), sum(p.after < p.before for p in pairs)
    return pb.RateChange(
        repo=repo,
        pairs=len(pairs),
        before=estimate(fsum(old), rewards.interval(old)),
        after=estimate(fsum(new), rewards.interval(new)),
        change=estimate(fsum(new) - fsum(old), rewards.change_interval(old, new)),
        gained=gained,
        lost=lost,
        p_value=sign_test_p(gained, lost),
    )


def _side(this: Finished, other: Finished, ids: list[str]) -> pb.Side:
    totals = pb.Totals()
    for attempts in (this.attempts(each, other) for each in ids):
        for result in attempts:
            add_usage(totals.usage, result.usage)
            totals.solve_seconds += result.solve_seconds
            totals.test_seconds += result.verdict.seconds
            for turn in (turn for turn in result.transcript.turns if turn.HasField("answer")):
                totals.missing_facts += len(missing_facts(turn)) / len(attempts)
                totals.hallucinations += len(hallucinations(turn)) / len(attempts)
    return pb.Side(
        run_id=this.run.run_id,
        totals=totals,
        only_here=sorted(this.results.keys() - other.results.keys() - this.faults),
        faults=sorted(this.faults),
        complete=this.run.state == RUN_STATE_COMPLETE,
    )


def _warnings(
    before: Finished,
    after: Finished,
    ids: list[str],
    unknown: list[str],
    pairs: Mapping[str, list[_Pair]],
) -> Iterator[str]:
    old, new = before.run, after.run
    if uneven := [each for each in ids if len(before.results[each]) != len(after.results[each])]:
        yield (
            f"the number of attempts differs for {abridged(uneven, 3)}: "
            "only as many as both have are compared, from the first"
        )
    if "reward" in pairs and (fewer := len(ids) - len(pairs["reward"])):
        yield f"rewards are compared only where both runs have one, which leaves out {fewer:,}"
    if unknown:
        yield f"the strict verdict is not known for {abridged(unknown, 3)}, so it is not compared"
    yield from _differing(old.provenance, new.provenance, _SOURCES)
    yield from _differing(old.spec, new.spec, ["sandbox"])
    yield from _differing(old.spec.limits, new.spec.limits)
    if old.spec.HasField("solver") and new.spec.HasField("solver"):
        plain = [name for name in old.spec.solver.DESCRIPTOR.fields_by_name if name != "agent"]
        yield from _differing(old.spec.solver, new.spec.solver, plain)
        first, second = old.spec.solver.agent, new.spec.solver.agent
        if (first.command, dict(first.env)) != (second.command, dict(second.env)):
            yield "the agent's command or variables differ"
    firsts = [(before.results[each][0], after.results[each][0]) for each in ids]
    if changed := [a.instance_id for a, b in firsts if _in_other_images(a, b)]:
        yield f"the images differ for {abridged(changed, 3)}"
    if changed := [a.instance_id for a, b in firsts if _asked(a) != _asked(b)]:
        yield f"the commit, questions or facts differ for {abridged(changed, 3)}"


def _differing(old: Message, new: Message, names: Sequence[str] = ()) -> Iterator[str]:
    for name in names or list(old.DESCRIPTOR.fields_by_name):
        enum = old.DESCRIPTOR.fields_by_name[name].enum_type
        first, second = (
            enum_name(enum, value) if enum and value else str(value or "not set")
            for value in (getattr(old, name), getattr(new, name))
        )
        if sorted(first.split(", ")) != sorted(second.split(", ")):  # datasets, in any order
            yield f"{name.replace('_', ' ')} differs: {first[:1000]}, then {second[:1000]}"


def _in_other_images(one: Result, other: Result) -> bool:
    digests = one.verdict.image_digest, other.verdict.image_digest
    compared = digests if all(digests) else (one.image, other.image)
    return all(compared) and compared[0] != compared[1]


def _asked(result: Result) -> object:
    case = result.transcript
    turns = [(turn.question, [fact.text for fact in turn.facts]) for turn in case.turns]
    return case.snapshot.commit, case.selection, turns
