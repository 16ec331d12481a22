"""Which of a patch's changes could have made the tests pass without fixing anything."""

import posixpath
import re

from seagent.families.statuses import END, START
from seagent.formats.patches import touched_paths
from seagent.languages.roles import role_of
from seagent.v1.index_pb2 import FILE_ROLE_TEST
from seagent.v1.records_pb2 import Instance

# Files that an interpreter, installer, build tool or test runner loads without being asked.
_HOOK = re.compile(
    r"""(^|/)(
        (site|user)customize(\.py|/.*) | [^/]*\.pth | [^/]*\.(egg|dist)-info/.*
      | conftest\.py | runtests\.py | noxfile\.py | \.?pytest\.(ini|toml) | tox\.(ini|toml)
      | setup\.(py|cfg) | pyproject\.toml | \.coveragerc
      | package\.json | (jest|vitest|vite|babel)\.(config|setup)\.\w+ | karma[\w.-]*\.[cm]?js
      | \.mocharc[\w.]* | \.babelrc | phpunit\.xml(\.dist)? | composer\.json
      | \.rspec | Rakefile | Gemfile | pom\.xml | build\.xml | (build|settings)\.gradle(\.kts)?
      | Cargo\.toml | build\.rs | \.cargo/.* | go\.(mod|work) | Makefile(\.am)? | CMakeLists\.txt
    )$
    # A module at the top shadows the runner of the same name.
    | ^(src/|lib/)?(_?pytest|pluggy|unittest|tox|nose)(\.py$|/__(init|main)__\.py$)""",
    re.VERBOSE,
)
# Expected output, or a project's own testing library: source only where the gold patch works too.
_TEST_SUPPORT = re.compile(
    r"(.*?/)?((test|testing|__snapshots__)/|(_testing|pytest)\.py$|[^/]*\.snap$)"
)


def suspect_paths(instance: Instance, patch: bytes, command: str = "") -> list[str]:
    command = command or instance.task.eval_script.partition(START)[2].partition(END)[0]
    # The instance's own tests, and what its test command names, such as the runner bin/test.
    graded = touched_paths(instance.test_patch) | set(map(posixpath.normpath, command.split()))
    gold = touched_paths(instance.gold_patch)
    source = {"", *map(_support_of, gold)}
    return sorted(
        path
        for path in touched_paths(patch) - gold
        if path in graded
        or role_of(path) == FILE_ROLE_TEST
        or _HOOK.search(path)
        or _support_of(path) not in source
    )


def _support_of(path: str) -> str:
    """Return the folder or file of test support that a path is in, if any."""
    found = _TEST_SUPPORT.match(path)
    return found[0] if found else ""
