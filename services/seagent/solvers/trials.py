"""Tries candidates in the workspace, on tests that the model and the repository supply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seagent.core.limits import MIB
from seagent.llm.errors import RejectedError
from seagent.llm.prompts import shortened
from seagent.sdk.workspaces import described
from seagent.solvers.candidates import Candidate
from seagent.solvers.changes import changes_in
from seagent.solvers.session import ModelSession, message, quoted
from seagent.v1 import index_pb2 as index
from seagent.v1.execution_pb2 import RunCommandResponse

_RELATED_TESTS = 5
_TRIES = 2
_REPRODUCTION_SECONDS, _REGRESSION_SECONDS = 120, 600
_MAX_PATCH_BYTES = 3 * MIB
# How pytest, unittest, go test and cargo test name a test that failed.
_FAILURE = re.compile(
    rb"^\s*(?:FAILED |ERROR (?=\S+::)|--- FAIL: )([^\s(]\S*)"
    rb"|^(?:ERROR|FAIL): (\w+ \((?!unittest\.loader)[\w.]+\))"
    rb"|^test (\S+) \.\.\. FAILED",
    re.MULTILINE,
)
_NOT_LOADED = re.compile(rb"^ERROR [^\s:]+(?: |$)|unittest\.loader\._FailedTest", re.MULTILINE)
_ALL_BROKEN = 1000


@dataclass(frozen=True)
class Marks:
    """None stands for a test that there was not."""

    applies: bool = True
    fixes: bool | None = None
    regressions: int | None = None

    @property
    def merit(self) -> tuple[bool, bool, int]:
        # A right fix may break a test of the old behaviour, while doing nothing breaks none.
        return self.applies, bool(self.fixes), -(self.regressions or 0)

    def __str__(self) -> str:
        if not self.applies:
            return "it does not apply in the workspace"
        fixes = {
            None: "no reproduction",
            True: "passes the reproduction",
            False: "fails the reproduction",
        }
        tests = (
            "no related tests"
            if self.regressions is None
            else f"new test failures: {self.regressions}"
        )
        return f"{fixes[self.fixes]}; {tests}"


@dataclass
class _Tests:
    reproduction: str = ""  # a script that fails without a patch
    regression: str = ""
    baseline: RunCommandResponse | None = None  # how that went without a patch


async def try_candidates(session: ModelSession, candidates: Sequence[Candidate]) -> list[Marks]:
    tests = await _write_tests(session, candidates)
    return [await _try(session, candidate, tests) for candidate in candidates]


async def _write_tests(session: ModelSession, candidates: Sequence[Candidate]) -> _Tests:
    tests, related = _Tests(), await _related_tests(session, candidates)
    if session.options.test_command:
        await _take_regression(session, tests, session.options.test_command)
    listing = (await session.workspace.run("ls -p", most=2000)).output.decode(errors="replace")
    issue = shortened(session.issue, session.options.context_tokens // 4)
    messages = [message("user", "tests", issue=issue, listing=listing, related=related)]
    for _ in range(_TRIES):
        if session.spent():
            break
        session.tell(messages[-1])
        try:
            reply = await session.ask(messages)
        except RejectedError as error:
            await session.warn(f"the model wrote no tests for the candidates, since {error}")
            break
        problems = []
        if not tests.reproduction:
            problems += await _take_reproduction(
                session, tests, _tagged("reproduction", reply.text)
            )
        if not tests.regression and not session.options.test_command and related:
            problems += await _take_regression(session, tests, _tagged("regression", reply.text))
        if not problems or reply.refused:
            break
        said = quoted(reply, session.options.context_tokens // 4)
        messages += [said, message("user", "tests_retry", problems=problems)]
    return tests


async def _take_reproduction(session: ModelSession, tests: _Tests, script: str) -> list[str]:
    """Take the script if it shows the bug. A crash of its own must not pass for that."""
    ran = await _run(session, script, _REPRODUCTION_SECONDS)
    if ran.exit_code and b"ISSUE REPRODUCED" in ran.output.split(b"\n"):
        tests.reproduction = script
        return []
    return [f"The reproduction did not print ISSUE REPRODUCED and fail. {_brief(ran)}"]


async def _take_regression(session: ModelSession, tests: _Tests, command: str) -> list[str]:
    """Take the command if it runs tests, of which some may already fail."""
    ran = await _run(session, command, _REGRESSION_SECONDS)
    usable = not ran.timed_out and (not ran.exit_code or _failures(ran))
    if session.options.test_command or (command and usable):
        tests.regression, tests.baseline = command, ran
        return []
    return [f"The regression command ran no tests. {_brief(ran)}"]


async def _try(session: ModelSession, candidate: Candidate, tests: _Tests) -> Marks:
    if not await _apply(session, candidate.patch):
        return Marks(applies=False)
    fixes = regressions = None
    if tests.reproduction:
        fixes = not (await _run(session, tests.reproduction, _REPRODUCTION_SECONDS)).exit_code
    if tests.baseline is not None:
        ran = await _run(session, tests.regression, _REGRESSION_SECONDS)
        regressions = _regressions(tests.baseline, ran)
    if not await _apply(session, candidate.patch, "--reverse"):  # the tests edited it
        await _apply(session, (await changes_in(session.workspace)).patch, "--reverse")
    return Marks(True, fixes, regressions)


async def _apply(session: ModelSession, patch: bytes, option: str = "") -> bool:
    if len(patch) > _MAX_PATCH_BYTES:
        return False
    return not (await session.workspace.run(f"git apply {option}", patch)).exit_code


def _regressions(before: RunCommandResponse, after: RunCommandResponse) -> int:
    if not after.exit_code:
        return 0
    unloaded = _NOT_LOADED.search(after.output) and not _NOT_LOADED.search(before.output)
    if after.timed_out or unloaded or not _failures(after):
        return _ALL_BROKEN
    return len(_failures(after) - _failures(before))


def _failures(ran: RunCommandResponse) -> set[bytes]:
    return set(map(b"".join, _FAILURE.findall(ran.output)))


async def _run(session: ModelSession, command: str, seconds: int) -> RunCommandResponse:
    with session.timed():
        ran = await session.workspace.run(command, seconds=seconds, most=MIB)
    session.trajectory.add("system", f"$ {command}\n{_brief(ran)}")
    return ran


async def _related_tests(session: ModelSession, candidates: Sequence[Candidate]) -> list[str]:
    paths = {path for candidate in candidates for path in candidate.paths}
    names = [each.symbol.name for each in session.locations.symbols[:5]]
    title = session.issue.strip().partition("\n")[0][:1000]
    found = await session.stubs.index.SearchIndex(
        index.SearchIndexRequest(
            snapshot=session.snapshot,
            query=[index.Phrase(text=" ".join([title, *sorted(paths), *names]))],
            role_weights=[
                index.RoleWeight(role=role)
                for role in (index.FILE_ROLE_SOURCE, index.FILE_ROLE_OTHER)
            ],
            limit=_RELATED_TESTS,
        )
    )
    return [file.path for file in found.files]


def _tagged(tag: str, text: str) -> str:
    inside = text.rpartition(f"</{tag}>")[0].rpartition(f"<{tag}>")[2].strip()
    return re.sub(r"\A```\w*\n|\n```\Z", "", inside)


def _brief(ran: RunCommandResponse) -> str:
    return shortened(described(ran), 500)
