from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Caller:
    """What a process needs to call a server. It stands apart from the settings, which are heavy."""

    token: str = field(default="", repr=False)
    tls_ca: Path | None = None
    ids: Callable[[], Iterable[tuple[str, str]]] = tuple  # headers that tie a call to its run
