"""What a log says of why its tests did not pass. A patch can print anything, so this changes no
outcome. It needs no parser, which makes it cheap enough to apply to cached verdicts too.
"""

import re

from seagent.core.words import abridged
from seagent.families.statuses import START
from seagent.v1 import execution_pb2 as pb

NO_NETWORK = re.compile(
    "Network is unreachable|Name or service not known|failure in name resolution|ProxyError"
    "|Max retries exceeded|(Read|Connection) timed out|Connection reset by peer|ReadTimeoutError"
    "|429 Too Many Requests|50[234] (Bad Gateway|Service Unavailable|Gateway Time)"
)
_SIGNS = {
    "disk_full": re.compile("No space left on device|Disk quota exceeded"),
    "network_unreachable": NO_NETWORK,
    "service_unreachable": re.compile(
        "[Cc]onnection refused|ECONNREFUSED|could not connect to server"
        r"|Can't connect to \w+ server"
        r"|50[234] Server Error|HTTP Error 50[234]|assert 50[234] == 2\d\d|50[234] != 2\d\d"
    ),
}
# A sound run can show these too, so they count only if no test has a result.
_SIGNS_WITHOUT_RESULTS = {
    "runner_not_found": re.compile(
        r"^\S+: (line )?\d+: \S+: ((command )?not found|No such file|Permission denied|\S+: bad)"
        r"|^\S*env: \S+: No such file|^\S*python[\d.]*: (No module named|can't open file)",
        re.MULTILINE,
    ),
    # With no file names, the reset of the tests also undoes the commit that set the image up.
    "setup_undone": re.compile(r"^\+ git checkout [0-9a-f]{7,64} *(-- *)?$", re.MULTILINE),
}
_STATUS = re.compile(
    r"^(?!\+ ).*(\b(PASSED|FAILED|ERROR|XFAIL|XPASS|SKIPPED|FAIL)\b| \.\.\. ).*", re.M
)
_LOOKED_FOR = 200  # each is a search of the log
_GIT_ERROR = re.compile(r"^error: (?!while searching for)(.*)", re.MULTILINE)
_NO_DIFF = "No valid patches in input", "unrecognized input"  # as newer and older git put it
_HUNK = re.compile(r"patch failed: (.*):(\d+)")


def has_results(task: pb.Task, verdict: pb.Verdict) -> bool:
    """Tell whether the grader read the result of any required test, for a failed verdict."""
    absent = len(set(verdict.missing_tests))
    some = absent < len({*task.fail_to_pass, *task.pass_to_pass})
    return bool(verdict.failed_tests or (absent and some))


def suspicion(task: pb.Task, verdict: pb.Verdict, log: str) -> str:
    """Name the fault of the environment that the log of a failed verdict hints at, if any."""
    signs = _SIGNS if has_results(task, verdict) else _SIGNS_WITHOUT_RESULTS | _SIGNS
    return next((name for name, sign in signs.items() if sign.search(log)), "")


def unread_results(verdict: pb.Verdict, log: str) -> str:
    """Say so if the log shows a result for a test that the family's parser has none for."""
    if not verdict.missing_tests:
        return ""
    shown = "\n".join(line[0] for line in _STATUS.finditer(log.partition(START)[2] or log))
    unread = [
        test
        for test in verdict.missing_tests[:_LOOKED_FOR]
        if test in shown and re.search(rf"(?<![\w.]){re.escape(test)}(?![\w\[])", shown)
    ]
    if not unread:
        return ""
    return f"the log shows {abridged(unread, 2)}, but the grader could read no result there"[:500]


def why_no_apply(said: bytes) -> str:
    """Return the file and the cause, from what verify.sh and git said."""
    errors = _GIT_ERROR.findall(said[: 2**20].decode(errors="replace"))
    if errors and (hunk := _HUNK.fullmatch(errors[0])):
        return f"{hunk[1]}: the hunk at line {hunk[2]} does not match the file"[:500]
    if errors and errors[0].startswith(_NO_DIFF):  # git goes on to suggest a flag of its own
        return "the patch has no hunk that git can read as a unified diff"
    return errors[0][:500] if errors else ""
