"""Chooses a run's instances from its dataset, and pairs them with their predictions."""

import difflib
from collections import defaultdict
from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp

from seagent.core.dates import day_of
from seagent.core.errors import InvalidInputError
from seagent.core.messages import grouped
from seagent.core.words import abridged
from seagent.evaluation import specs
from seagent.evaluation.images import images_in
from seagent.formats.selection import Selection
from seagent.v1.evaluation_pb2 import DatasetSource, RunSpec, Unsupported
from seagent.v1.execution_pb2 import SANDBOX_LOCAL
from seagent.v1.records_pb2 import Entry, Manifest

_LISTED = 100  # of the tasks that cannot be run, in a warning


def select(dataset: Manifest, source: DatasetSource, predictions: Manifest | None) -> Manifest:
    known = [*(entry.instance_id for entry in dataset.entries), *dataset.other_ids]
    asked = Selection(source, known)
    chosen = asked.among(known)
    if unknown := asked.unmatched():
        raise InvalidInputError(
            f"{dataset.source} has no instance {abridged(unknown)}.{_hint(unknown[0], known)}"
        )
    if absent := sorted(chosen.intersection(dataset.other_ids)):
        raise InvalidInputError(f"{dataset.source} was uploaded without {abridged(absent)}")
    entries = [entry for entry in dataset.entries if entry.instance_id in chosen]
    if source.HasField("since"):
        later = {each.instance_id: each for each in _since(entries, source.since, dataset.source)}
        chosen = Selection(DatasetSource(sample=source.sample, seed=source.seed)).among(later)
        entries = [entry for instance_id, entry in later.items() if instance_id in chosen]
    selection = Manifest(entries=entries)
    if source.sample > len(entries):
        selection.warnings.append(f"The sample has only {len(entries):,}: there are no more.")
    if predictions:
        _pair(selection, predictions, dataset.source, known)
    return selection


def _since(entries: list[Entry], since: Timestamp, dataset: str) -> list[Entry]:
    if undated := [entry.instance_id for entry in entries if not entry.HasField("create_time")]:
        raise InvalidInputError(
            f"--since needs dates, and {dataset} has no date in created_at for {abridged(undated)}"
        )
    if later := [entry for entry in entries if entry.create_time.seconds >= since.seconds]:
        return later
    newest = max((entry.create_time for entry in entries), key=lambda time: time.seconds)
    raise InvalidInputError(
        f"{dataset} has no instance since {day_of(since)}. The newest is of {day_of(newest)}."
    )


def _pair(selection: Manifest, predictions: Manifest, dataset: str, known: list[str]) -> None:
    digests = {entry.instance_id: entry.prediction for entry in predictions.entries}
    for entry in selection.entries:
        entry.prediction = digests.get(entry.instance_id, "")
    selection.warnings.extend(predictions.warnings)
    strays = sorted(digests.keys() - set(known))
    problem = strays and f"{dataset} has no instance {abridged(strays)}.{_hint(strays[0], known)}"
    if not any(entry.prediction for entry in selection.entries):
        raise InvalidInputError(
            f"{predictions.source} predicts none of the run's instances. {problem or ''}".strip()
        )
    if problem:
        selection.warnings.append(f"Some predictions are left out ({len(strays)}): {problem}")


def graded_entries(spec: RunSpec, selection: Manifest) -> list[Entry]:
    """Return the instances that may reach a sandbox."""
    every = not specs.has_predictions_file(spec)
    return [e for e in selection.entries if specs.needs_sandbox(spec) and (every or e.prediction)]


def images_of(selection: Manifest, dataset: str) -> list[str]:
    drop_unsupported(selection)
    if ids := [entry.instance_id for entry in selection.entries if not entry.image]:
        raise InvalidInputError(f"{dataset} has no image for {abridged(ids)}")
    return images_in(selection.entries)


def mark_unsolvable(selection: Manifest) -> None:
    """Some published datasets have rows with no issue. Only if all are so is it a wrong column."""
    silent = [entry for entry in selection.entries if "problem_statement" in entry.lacks]
    for entry in silent if len(silent) < len(selection.entries) else ():
        entry.needs.unsupported = entry.needs.unsupported or "it has no problem_statement"


def drop_unsupported(selection: Manifest) -> list[Unsupported]:
    """Take out the instances that cannot be run, and say which they are."""
    groups = grouped(selection.entries, lambda entry: entry.needs.unsupported)
    runnable = groups.pop("", [])
    dropped = [
        Unsupported(reason=reason, instance_ids=[entry.instance_id for entry in entries])
        for reason, entries in groups.items()
    ]
    lines = [f"{abridged(list(each.instance_ids), _LISTED)}: {each.reason}." for each in dropped]
    if not runnable:
        raise InvalidInputError(f"seagent can run none of these tasks. {' '.join(lines)}"[:3000])
    if dropped:
        kept = Manifest(entries=runnable)
        del selection.entries[:]
        selection.entries.extend(kept.entries)
        selection.warnings.extend(f"Not run, and in no score: {line}" for line in lines)
    return dropped


def check_needs(spec: RunSpec, selection: Manifest) -> None:
    """Refuse instances whose variables were not passed, and pass their warnings on."""
    wanting, warned = defaultdict(list), defaultdict(list)
    for entry in selection.entries:
        for name in set(entry.needs.variables) - set(spec.variables):
            wanting[name].append(entry.instance_id)
        for warning in entry.needs.warnings:
            warned[warning].append(entry.instance_id)
    if wanting:
        needs = "; ".join(
            f"--env {name} for {abridged(wanting[name], 3)}" for name in sorted(wanting)
        )
        raise InvalidInputError(f"a task reads only the variables that you pass. Pass {needs}.")
    selection.warnings.extend(f"For {abridged(ids)}, {what}." for what, ids in warned.items())


def check_columns(spec: RunSpec, selection: Manifest, dataset: str) -> None:
    """Refuse instances that lack what this run needs, and warn of those that cannot fail."""

    def lacking(entries: Sequence[Entry], column: str) -> list[str]:
        return [entry.instance_id for entry in entries if column in entry.lacks]

    graded = graded_entries(spec, selection)
    cloned = selection.entries if specs.solves(spec) or spec.sandbox == SANDBOX_LOCAL else []
    needs = {
        "repo": cloned,
        "base_commit": cloned,
        "problem_statement": selection.entries if specs.solves(spec) else [],
        "patch": graded if spec.predictions.uri == specs.GOLD else [],
        "solution": graded if spec.predictions.uri == specs.GOLD else [],
        "image": graded if spec.sandbox != SANDBOX_LOCAL else [],
        "eval_script": graded,
        "log_parser": graded,
    }
    for column, entries in needs.items():
        if ids := lacking(entries, column):
            raise InvalidInputError(f"{dataset} has no {column} for {abridged(ids)}")
    ids = [e.instance_id for e in graded if e.needs_conda or "portable_script" in e.lacks]
    if spec.sandbox == SANDBOX_LOCAL and ids:
        raise InvalidInputError(
            f"the local sandbox cannot run {abridged(ids, 3)}: outside their images, "
            "their scripts would install the project into your own Python. Use Docker."
        )
    if ids := lacking(graded, "FAIL_TO_PASS"):
        selection.warnings.append(
            f"FAIL_TO_PASS is empty for {abridged(ids)}, so a patch that fixes nothing can pass."
        )


def _hint(instance_id: str, known: list[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(instance_id.lower(), by_lower, n=1, cutoff=0.9)
    return f" The nearest is {by_lower[close[0]]}." if close else ""
