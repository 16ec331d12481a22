"""Fetches datasets and predictions from Hugging Face, the web or S3."""

import re
from collections.abc import AsyncIterator, Collection, Iterator
from itertools import chain
from pathlib import Path

from seagent.core.errors import InvalidInputError, NotFoundError, UnavailableError
from seagent.core.git import REVISION
from seagent.core.hosts import require_allowed_host
from seagent.core.sanitize import is_inside, is_plain, without_secrets
from seagent.formats.rows import Row, read_rows
from seagent.formats.selection import Selection


def is_url(uri: str) -> bool:
    return uri.lower().startswith(("http://", "https://", "s3://"))


def is_hub_id(uri: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", uri))


def download(url: str, allowed_hosts: Collection[str]) -> AsyncIterator[bytes]:
    return _from_s3(url) if url.lower().startswith("s3://") else _from_web(url, allowed_hosts)


async def _from_s3(url: str) -> AsyncIterator[bytes]:
    import obstore
    from obstore.store import S3Store

    # The bucket can become part of a host name, to which our AWS signature would be sent.
    place = re.fullmatch(r"(?i:s3)://([a-z0-9][a-z0-9.-]{2,62})/(.+)", url)
    if not place:
        raise InvalidInputError(f"{without_secrets(url)} is not s3://BUCKET/KEY")
    try:
        async for piece in await obstore.get_async(S3Store(place[1]), place[2]):
            yield bytes(piece)
    except (FileNotFoundError, ValueError):
        raise NotFoundError(f"there is no {url}") from None
    except obstore.exceptions.BaseError as error:
        raise UnavailableError(f"cannot download {url}: {str(error).splitlines()[0]}") from None


async def _from_web(url: str, allowed_hosts: Collection[str]) -> AsyncIterator[bytes]:
    import httpx2

    async def check(request: httpx2.Request) -> None:
        """Run before each connection, a redirect's too, on the very host that it would go to."""
        require_allowed_host(request.url.raw_host.decode(), allowed_hosts)
        if not request.url.host or not 0 <= (request.url.port or 0) < 2**16:
            raise httpx2.InvalidURL("it has no host, or an impossible port")

    shown = without_secrets(url)
    hooks = {"request": [check]}
    try:
        async with (
            httpx2.AsyncClient(follow_redirects=True, timeout=60, event_hooks=hooks) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                transient = response.is_server_error or response.status_code == 429
                kind = UnavailableError if transient else NotFoundError
                raise kind(f"{shown} answered {response.status_code} {response.reason_phrase}")
            async for piece in response.aiter_bytes():
                yield piece
    except (
        httpx2.InvalidURL,
        httpx2.UnsupportedProtocol,
        httpx2.TooManyRedirects,
        UnicodeError,
    ) as error:
        raise InvalidInputError(
            f"{shown} cannot be followed: {without_secrets(str(error))}"
        ) from None
    except httpx2.HTTPError as error:
        reason = without_secrets(str(error)) or type(error).__name__
        raise UnavailableError(f"cannot download {shown}: {reason}") from None


def published_rows(
    dataset: str, split: str = "", revision: str = "", selection: Selection | None = None
) -> tuple[Iterator[Row], str]:
    """Return a Hugging Face dataset's rows and commit. Offline, they come from the hub's cache."""
    import httpx2
    from huggingface_hub import errors, snapshot_download, utils

    split = split or "test"
    if not is_plain(split):
        raise InvalidInputError(f"{split!r} is not the name of a split")
    # The hub's client makes a path of it, which it reads when the hub is down.
    if revision and not (REVISION.fullmatch(revision) and is_inside(revision)):
        raise InvalidInputError(f"{revision[:100]!r} is not a commit, branch or tag")
    patterns = {
        suffix: [
            f"{folder}{name}.{suffix}"
            for folder in ("", "data/")
            for name in (split, f"{split}-[0-9]*", f"{split}/*")
        ]
        for suffix in ("parquet", "jsonl", "json")
    }
    utils.disable_progress_bars()  # type: ignore[attr-defined]
    for wanted in patterns.values():
        try:
            folder = Path(
                snapshot_download(
                    dataset, repo_type="dataset", revision=revision or None, allow_patterns=wanted
                )
            )
        except errors.RevisionNotFoundError:
            raise NotFoundError(f"{dataset} has no revision {revision}") from None
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise NotFoundError(
                f"Hugging Face has no dataset {dataset}. If it is private or gated, set HF_TOKEN."
            ) from None
        except (OSError, RuntimeError, httpx2.HTTPError) as error:  # Xet raises the second
            reason = without_secrets(str(error.__cause__ or error)).strip().partition("\n")[0]
            raise UnavailableError(
                f"cannot download {dataset} from Hugging Face: {reason}. "
                "Check the network, or pass a local file."
            ) from None
        if files := sorted({file for pattern in wanted for file in folder.glob(pattern)}):
            rows = (read_rows(file, f"{dataset}/{file.name}", selection) for file in files)
            return chain.from_iterable(rows), folder.name
    raise NotFoundError(f"{dataset} has no parquet, JSONL or JSON files for the split {split!r}")
