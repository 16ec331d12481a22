"""A task's files. A link must not lead out, since a server reads other people's tasks."""

import io
from collections.abc import Iterable
from pathlib import Path

from seagent.core import archives
from seagent.core.errors import InvalidInputError
from seagent.core.limits import MAX_CONTEXT_BYTES, MAX_ISSUE_BYTES, require_size


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def __contains__(self, path: object) -> bool:
        return self.find(str(path)) is not None

    def find(self, path: str) -> Path | None:
        """In any letter case, as on the file systems of Windows and macOS."""
        found = self.root
        for part in path.split("/"):
            entries = sorted(found.iterdir()) if found.is_dir() else ()
            alike = (entry for entry in entries if entry.name.lower() == part.lower())
            found = found / part if (found / part).exists() else next(alike, found / part)
            if not found.exists():
                return None
            if not found.resolve().is_relative_to(self.root):
                raise InvalidInputError(f"{path} is a link that leads out of the task's folder")
        return found

    def text(self, path: str) -> str:
        if not ((file := self.find(path)) and file.is_file()):
            raise InvalidInputError(f"{path} is missing")
        require_size(path, file.stat().st_size, MAX_ISSUE_BYTES)
        try:
            return file.read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise InvalidInputError(f"{path} is not UTF-8. Save it as UTF-8.") from None

    def packed(self, path: str) -> bytes:
        """Return nothing for a folder that is absent or empty."""
        folder, archive = self.find(path), io.BytesIO()
        if folder and (folder := folder.resolve()).is_dir() and (entries := [*folder.iterdir()]):
            paths = {entry.name: entry for entry in entries} | self._linked(folder)
            files = (file for each in paths.values() for file in (each, *_within(each)))
            require_size(path, sum(file.lstat().st_size for file in files), MAX_CONTEXT_BYTES)
            archives.pack(paths, archive)
        return archive.getvalue()

    def _linked(self, folder: Path) -> dict[str, Path]:
        """Return what links bring in from elsewhere in the task, which no container has."""
        links = (path for path in _within(folder) if path.is_symlink() and path.exists())
        targets = {str(link.relative_to(folder)): link.resolve() for link in links}
        return {
            name: target
            for name, target in targets.items()
            if target.is_relative_to(self.root) and not target.is_relative_to(folder)
        }


def _within(folder: Path) -> Iterable[Path]:
    return () if folder.is_symlink() else folder.rglob("*")
