"""Says how far the difference between two runs could be chance."""

from math import fsum

from seagent.core.messages import grouped
from seagent.runs import differences
from seagent.runs.measures import headlines
from seagent.runs.pairing import Finished, Pairing, Scored, estimate, gains_and_losses
from seagent.stats import rewards, sign_test_p
from seagent.v1 import comparison_pb2 as pb


def compare(before: Finished, after: Finished) -> pb.Comparison:
    pairing = Pairing([before, after])
    telling = headlines(list(pairing.measures))
    return pb.Comparison(
        before=pairing.side(before),
        after=pairing.side(after),
        measures=[_measure(name, each, name in telling) for name, each in pairing.measures.items()],
        warnings=[
            *pairing.warnings(),
            *differences.in_conditions(before, after, pairing.instances),
            *differences.in_solvers(before.run, after.run),
        ],
    )


def _measure(name: str, pairs: list[Scored], is_headline: bool) -> pb.Measure:
    measure = pb.Measure(name=name, overall=_change("", pairs), headline=is_headline)
    if is_headline:
        by_repo = grouped(pairs, lambda pair: pair.repo)
        measure.repos.extend(_change(repo, by_repo[repo]) for repo in sorted(by_repo))
        measure.gained.extend(each for each, _, (old, new) in pairs if new > old)
        measure.lost.extend(each for each, _, (old, new) in pairs if new < old)
    return measure


def _change(repo: str, pairs: list[Scored]) -> pb.RateChange:
    old, new = zip(*(pair.scores for pair in pairs), strict=True)
    gained, lost = gains_and_losses(old, new)
    low, high = rewards.change_interval(old, new)
    return pb.RateChange(
        repo=repo,
        pairs=len(pairs),
        before=estimate(old),
        after=estimate(new),
        change=pb.Estimate(value=round(fsum(new) - fsum(old), 9) / len(pairs), low=low, high=high),
        gained=gained,
        lost=lost,
        p_value=sign_test_p(gained, lost),
    )
