"""What the agent is told of its workspace, so that it spends no turn on looking around."""

from dataclasses import dataclass

from seagent.core.words import abridged
from seagent.sdk.workspaces import Workspace

_ENTRIES = 30
# A condition on the workspace's own files, and the command that it implies. The first that holds
# is taken. A task's eval script or test command is of its hidden half, and is never a source.
_RUNNERS = {
    "[[ -f tests/runtests.py ]]": "python tests/runtests.py",
    "[[ -f runtests.py ]]": "python runtests.py",
    "[[ -x bin/test ]]": "bin/test",
    "[[ -f go.mod ]]": "go test ./...",
    "[[ -f Cargo.toml ]]": "cargo test",
    "[[ -f pytest.ini || -f conftest.py ]] || grep -q pytest pyproject.toml setup.cfg tox.ini": (
        "python -m pytest"
    ),
    "[[ -f manage.py ]]": "python manage.py test",
    "grep -q '\"test\" *:' package.json": "npm test",
    "[[ -f pom.xml ]]": "mvn test",
    "[[ -x gradlew ]]": "./gradlew test",
    "[[ -f .rspec ]]": "bundle exec rspec",
    "[[ -x vendor/bin/phpunit ]]": "vendor/bin/phpunit",
    "grep -q '^test *:' Makefile": "make test",
}
_BRANCHES = "".join(f"elif {test}; then echo '{command}'\n" for test, command in _RUNNERS.items())
# The local sandbox's folder, beside its TMPDIR, is new for each try. If the model were to use its
# name, the replies that a later try replays would edit files that are gone.
_FOLDER = 'if [[ $TMPDIR == /?*/tmp && $PWD == "${TMPDIR%tmp}"* ]]; then echo; else pwd; fi'
_SCRIPT = f"exec 2>/dev/null; {_FOLDER}\nif false; then :\n{_BRANCHES}else echo; fi; ls -p"


@dataclass(frozen=True)
class Survey:
    folder: str  # empty if it is temporary
    test_command: str  # a guess, or empty
    entries: str


async def survey(workspace: Workspace) -> Survey:
    ran = await workspace.run(_SCRIPT, most=100_000)
    folder, command, *entries = f"{ran.output.decode(errors='replace')}\n".split("\n")
    folders_first = sorted(filter(None, entries), key=lambda entry: not entry.endswith("/"))
    return Survey(folder, command, abridged(folders_first, _ENTRIES))
