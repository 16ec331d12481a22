"""Reads addresses, and keeps the URLs that callers give to SEAGENT_ALLOWED_HOSTS."""

import re
from collections.abc import Collection

from seagent.core.errors import InvalidInputError
from seagent.core.sanitize import without_secrets

_HOST = r"(\w[\w.-]*|\[[0-9a-f:.]+\])"
# Only spellings in which git, curl and ssh all find the host that we find. Outside HTTP, git
# decodes %XX before it splits a URL, and takes "@[" anywhere for the start of the host.
_REMOTES = (
    rf"https?://(?:[\w.~%!$&'()*+,;=:-]*@)?{_HOST}(?::\d+)?(?:/\S*)?",
    rf"(?:git://|ssh://(?:\w[\w.-]*@)?){_HOST}(?::\d+)?/[^\s%\[]*",
    rf"(?:\w[\w.-]*@)?{_HOST}:(?!:|//)[^\s\[]+",
)
_ON_THIS_MACHINE = re.compile(r"file://.*|[^:/]*(/.*)?")


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InvalidInputError(f"{address!r} is not HOST:PORT")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|127(\.\d+){3}|::1", host))


def git_host(url: str) -> str:
    """Return the host that git would connect to, or "" if there is none or it is in doubt."""
    found = (re.fullmatch(form, url, re.ASCII | re.IGNORECASE) for form in _REMOTES)
    return next((match[1] for match in found if match), "")


def require_allowed_host(host: str, allowed: Collection[str]) -> None:
    if allowed and _plain(host) not in map(_plain, allowed):
        raise InvalidInputError(f"the host {host[:255]!r} is not in SEAGENT_ALLOWED_HOSTS")


def require_allowed_remote(url: str, allowed: Collection[str], own_url: str) -> None:
    """Check where git would fetch from. The host of the operator's own URL is allowed too."""
    if not allowed or _ON_THIS_MACHINE.fullmatch(url):
        return
    host = git_host(url)
    if not host:
        raise InvalidInputError(
            f"the host of {without_secrets(url)[:200]!r} is in doubt, "
            "so it cannot be checked against SEAGENT_ALLOWED_HOSTS"
        )
    require_allowed_host(host, [*allowed, git_host(own_url)])


def _plain(host: str) -> str:
    return host.lower().strip("[]").removesuffix(".")
