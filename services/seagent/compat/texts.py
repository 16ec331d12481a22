"""The text files under a folder, on disk or at a commit."""

import os
from collections.abc import Iterator
from pathlib import Path

import git

from seagent.compat.clone import Clone
from seagent.core.errors import NotFoundError

_MAX_BYTES = 21_000  # a Milvus field takes 65,535, and an undecodable byte becomes three


def read_texts(folder: Path, revision: str | None, store: Path) -> dict[str, str]:
    """Return the beginning of each text file, by its path from the folder.

    As in git, a file with a NUL byte is binary. Links, names that are not UTF-8 and the files of
    the `store` that is being built are left out.
    """
    folder = folder.expanduser().resolve()
    root = next((each for each in (folder, *folder.parents) if Clone(each).exists()), None)
    if revision and root:
        files = _committed(root, Clone(root).commit(revision), folder.relative_to(root).as_posix())
    elif folder.is_dir():
        files = _on_disk(folder, store)
    else:
        raise NotFoundError(f"{folder} is not a folder")
    return {
        path: data.decode("utf-8-sig", errors="replace")
        for path, data in sorted(files)
        if b"\0" not in data and path.encode(errors="replace").decode() == path
    }


def _committed(clone: Path, commit: str, folder: str) -> Iterator[tuple[str, bytes]]:
    with git.Repo(clone, expand_vars=False) as repo:
        root = repo.commit(commit).tree
        try:
            tree = root if folder == "." else root / folder
        except KeyError:
            tree = None
        if not isinstance(tree, git.Tree):
            raise NotFoundError(f"the commit {commit[:12]} has no folder {folder}")
        for blob in tree.traverse():
            if isinstance(blob, git.Blob) and blob.mode != blob.link_mode:
                path = Path(blob.path).relative_to(folder)
                yield path.as_posix(), blob.data_stream.read()[:_MAX_BYTES]


def _on_disk(folder: Path, store: Path) -> Iterator[tuple[str, bytes]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_git_or_store(Path(parent, name))]
        for file in (Path(parent, name) for name in names if name != ".git"):
            in_store = store.is_relative_to(folder) and file.is_relative_to(store)
            if file.is_file() and not file.is_symlink() and not in_store:
                with file.open("rb") as content:
                    yield file.relative_to(folder).as_posix(), content.read(_MAX_BYTES)


def _is_git_or_store(folder: Path) -> bool:
    """Tell whether a folder is git's, or a Milvus Lite store."""
    return folder.name == ".git" or (folder.suffix == ".db" and (folder / "collections").is_dir())
