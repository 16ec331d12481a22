"""The text files under a folder, on disk or at a commit."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import git

from seagent.compat.clone import Clone
from seagent.core.errors import NotFoundError

_MAX_BYTES = 21_000  # a Milvus field takes 65,535, and an undecodable byte becomes three


@dataclass(frozen=True)
class Source:
    root: Path  # of the clone, or else the folder itself
    folder: str = ""  # within the clone
    commit: str = ""  # empty for files on disk

    @classmethod
    def of(cls, folder: Path, revision: str | None) -> "Source":
        folder = folder.expanduser().resolve()
        root = next((each for each in (folder, *folder.parents) if Clone(each).exists()), None)
        if revision and root:
            return cls(root, folder.relative_to(root).as_posix(), Clone(root).commit(revision))
        if not folder.is_dir():
            raise NotFoundError(f"{folder} is not a folder")
        return cls(folder)

    def texts(self) -> dict[str, str]:
        """Return the beginning of each file, by its path from the folder. As git does, it takes a
        file with a NUL byte for binary. Links, and names that are not UTF-8, are left out."""
        return {
            path: data.decode("utf-8-sig", errors="replace")
            for path, data in sorted(self._committed() if self.commit else self._on_disk())
            if b"\0" not in data and path.encode(errors="replace").decode() == path
        }

    def _committed(self) -> Iterator[tuple[str, bytes]]:
        with git.Repo(self.root, expand_vars=False) as repo:
            root = repo.commit(self.commit).tree
            try:
                tree = root if self.folder == "." else root / self.folder
            except KeyError:
                tree = None
            if not isinstance(tree, git.Tree):
                raise NotFoundError(f"the commit {self.commit[:12]} has no folder {self.folder}")
            for blob in tree.traverse():
                if isinstance(blob, git.Blob) and blob.mode != blob.link_mode:
                    path = Path(blob.path).relative_to(self.folder)
                    yield path.as_posix(), blob.data_stream.read()[:_MAX_BYTES]

    def _on_disk(self) -> Iterator[tuple[str, bytes]]:
        for parent, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not _is_bookkeeping(Path(parent, name))]
            for file in (Path(parent, name) for name in names if name != ".git"):
                if file.is_file() and not file.is_symlink():
                    with file.open("rb") as content:
                        yield file.relative_to(self.root).as_posix(), content.read(_MAX_BYTES)


def _is_bookkeeping(folder: Path) -> bool:
    """Tell git's folder, and a store of Milvus Lite's."""
    return folder.name == ".git" or (folder.suffix == ".db" and (folder / "collections").is_dir())
