"""The recipe of a Python project's image at any commit. It changes only with what is required."""

from dataclasses import dataclass
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from seagent.core.errors import InvalidInputError
from seagent.core.messages import content_hash
from seagent.families.mined.recipes import DOCKERFILE, VENV, Recipe
from seagent.mining.requirements import PATHS, Needs, needs_of
from seagent.sdk.snapshots import SnapshotReader, is_ordinary
from seagent.v1.snapshot_pb2 import Snapshot
from seagent.v1.snapshot_pb2_grpc import SnapshotServiceStub

_OLDEST_PYTHON = 8  # uv's oldest. 3.8 came out in October 2019, and one has each year since.
# uv is pinned, since its releases drop flags, and a mined file must build years later.
_DOCKERFILE = """\
FROM python:3.{minor}
RUN pip install --no-cache-dir uv==0.14.0 && uv venv --python python3 {venv}
ENV VIRTUAL_ENV={venv} PATH={venv}/bin:$PATH
COPY requirements.txt constraints.txt /tmp/
RUN uv pip install --no-cache --compile-bytecode --exclude-newer {day} \\
    --requirements /tmp/requirements.txt --constraints /tmp/constraints.txt
"""
_INSTALL = f"{VENV}/bin/python -m pip install -q --no-index --no-deps --no-build-isolation -e ."


@dataclass(frozen=True)
class Environment:
    recipe: Recipe
    install: str  # bash that installs the checkout


class Environments:
    def __init__(self, stub: SnapshotServiceStub, repo: str) -> None:
        self._stub = stub
        self._repo = repo
        self._by_files: dict[str, Needs | None] = {}
        self._by_commit: dict[str, Needs | None] = {}

    async def at(self, commit: str) -> Environment:
        """Raises InvalidInputError if the commit's files do not tell."""
        if not (needs := await self._needs(commit)):
            raise InvalidInputError("it has no pyproject.toml, setup.py or requirements.txt")
        day = await self._needed_since(commit, needs) + timedelta(days=1)
        dockerfile = _DOCKERFILE.format(minor=_python(needs.python, day), venv=VENV, day=day)
        recipe = {
            DOCKERFILE: dockerfile,
            "requirements.txt": "".join(f"{line}\n" for line in needs.requirements),
            "constraints.txt": "".join(f"{line}\n" for line in needs.pins),
        }
        files = {path: text.encode() for path, text in recipe.items()}
        return Environment(files, _INSTALL if needs.is_package else "")

    async def _needed_since(self, commit: str, needs: Needs) -> date:
        """Return the day on which the project came to need just that."""
        entries = (await self._reader(commit).history(paths=PATHS)).entries
        first = entries[0]
        for entry in entries[1:]:
            try:
                if await self._needs(entry.commit) != needs:
                    break
            except InvalidInputError:
                break
            first = entry
        return first.commit_time.ToDatetime().date()

    async def _needs(self, commit: str) -> Needs | None:
        if commit not in self._by_commit:
            reader = self._reader(commit)
            files = list(filter(is_ordinary, await reader.files(PATHS)))
            if (key := content_hash(*files)) not in self._by_files:
                self._by_files[key] = needs_of(await reader.contents(file.path for file in files))
            self._by_commit[commit] = self._by_files[key]
        return self._by_commit[commit]

    def _reader(self, commit: str) -> SnapshotReader:
        return SnapshotReader(self._stub, Snapshot(repo=self._repo, commit=commit))


def _python(specifier: str, day: date) -> int:
    """Return the minor version: the newest allowed that had been out for half a year."""
    settled = max(_OLDEST_PYTHON, _OLDEST_PYTHON + (day - timedelta(days=105)).year - 2020)
    try:
        allowed = SpecifierSet(specifier)
    except InvalidSpecifier:
        return settled
    nearest = (*range(settled, _OLDEST_PYTHON - 1, -1), settled + 1, settled + 2)
    return next((n for n in nearest if f"3.{n}.99" in allowed or f"3.{n}.0" in allowed), settled)
