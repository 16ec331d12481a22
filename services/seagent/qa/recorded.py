"""A file of answers that were given elsewhere."""

from pathlib import Path

from seagent.core.errors import InvalidInputError, NotFoundError
from seagent.core.limits import MIB, require_size
from seagent.core.messages import content_hash
from seagent.core.words import abridged
from seagent.formats.rows import Row, read_rows
from seagent.qa.uploads import MAX_ANSWER_BYTES, CaseSet
from seagent.v1.evaluation_pb2 import Provenance
from seagent.v1.questions_pb2 import Case

_MAX_FILE_BYTES = 256 * MIB


class RecordedAnswers:
    """Rows of label, turn and answer. A turn's further rows serve its further attempts."""

    def __init__(self, file: Path, name: str, attempts: int) -> None:
        if not file.is_file():
            raise NotFoundError(f"there is no file {name}")
        require_size(name, file.stat().st_size, _MAX_FILE_BYTES)
        self._name, self._attempts = Path(name).name, attempts
        self._revision = f"sha256:{content_hash(file.read_bytes())}"
        self._answers: dict[tuple[str, int], list[str]] = {}
        for row in read_rows(file, name):
            if row.fields.get("answer") is None:
                raise row.error("answer is missing")
            answer = row.text("answer")[: MAX_ANSWER_BYTES + 1]  # enough to be seen as too long
            self._answers.setdefault((row.required("label").lower(), _turn(row)), []).append(answer)

    def added_to(self, given: CaseSet) -> CaseSet:
        counts = {
            f"{case.label} (turn {number})": len(answers)
            for case in given.cases
            for number, answers in enumerate(self._by_turn(case), 1)
        }
        if short := [turn for turn, count in counts.items() if count < self._attempts]:
            amount = f"fewer than {self._attempts} answers" if self._attempts > 1 else "no answer"
            raise InvalidInputError(f"{self._name} has {amount} for {abridged(short)}")
        spare = [turn for turn, count in counts.items() if count > self._attempts]
        warning = f"{self._name} has more answers than are scored for {abridged(spare)}"
        provenance = Provenance(assistant=self._name, predictions_revision=self._revision)
        provenance.MergeFrom(given.provenance)
        return CaseSet(provenance, list(map(self._answered, given.cases)), [warning] * bool(spare))

    def _answered(self, case: Case) -> Case:
        answers = [turn[n] for n in range(self._attempts) for turn in self._by_turn(case)]
        return Case(label=case.label, transcript=case.transcript, answers=answers)

    def _by_turn(self, case: Case) -> list[list[str]]:
        numbers = range(1, len(case.transcript.turns) + 1)
        return [self._answers.get((case.label.lower(), number), []) for number in numbers]


def _turn(row: Row) -> int:
    """A table with gaps is exported with null for them, and 2.0 for 2."""
    given = row.fields.get("turn")
    turn = "1" if given is None else str(given).strip().removesuffix(".0")
    if not (turn.isdecimal() and int(turn[:9]) >= 1):
        raise row.error("turn must be a number from 1")
    return int(turn[:9])
