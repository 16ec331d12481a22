"""A run of questions as JUnit XML, for CI."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from seagent.reports.questions import problems, turns_of
from seagent.stats.answers import passes
from seagent.v1 import evaluation_pb2 as pb
from seagent.v1.questions_pb2 import JUDGEMENT_FAILED

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_junit(file: Path, run: pb.Run, results: list[pb.Result]) -> None:
    """Write a test for each turn. A fault or a failed judgement is an error, not a failure."""
    root = ElementTree.Element("testsuites")
    suite, counts = ElementTree.SubElement(root, "testsuite", name=run.run_id), Counter[str]()
    for name, result, turn in turns_of(run, results):
        seconds = f"{result.solve_seconds / len(result.transcript.turns):.3f}"
        test = ElementTree.SubElement(
            suite, "testcase", classname=result.repo, name=name, time=seconds
        )
        is_lost = result.verdict.outcome and not turn.HasField("answer")
        if is_lost or turn.judgement == JUDGEMENT_FAILED:
            kind = "error"
        else:
            kind = "skipped" if not run.provenance.assistant else "" if passes(turn) else "failure"
        if kind:
            ElementTree.SubElement(test, kind, message="; ".join(problems(result, turn)))
        ElementTree.SubElement(test, "system-out").text = turn.answer
        counts.update(["tests", {"error": "errors", "failure": "failures"}.get(kind, kind)])
    for name in ("tests", "failures", "errors", "skipped"):
        suite.set(name, str(counts[name]))
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    file.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', encoding="utf-8")
