"""Asks a registry for an image's digest, since Kubernetes tells it only after a pull.

The question is anonymous, and a HEAD request, which registries do not count as a pull.
"""

import re
import time
from contextlib import suppress

import httpx2

from seagent.core.images import split_registry

_MANIFESTS = (
    "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json"
)
_NAME = re.compile(r"([a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]*))?")
_LEAVE_ALONE_SECONDS = 300


class Registries:
    def __init__(self) -> None:
        self._client = httpx2.AsyncClient(timeout=5)
        self._failed_at: dict[str, float] = {}

    async def digest(self, image: str) -> str:
        """Return "" if the registry cannot or will not say. That only costs a cache hit."""
        if "@" in image:
            return image.rpartition("@")[2]
        host, rest = split_registry(image)
        name = _NAME.fullmatch(rest)
        since_failure = time.monotonic() - self._failed_at.get(host, -_LEAVE_ALONE_SECONDS)
        if not name or since_failure < _LEAVE_ALONE_SECONDS:
            return ""
        path = name[1] if host or "/" in name[1] else f"library/{name[1]}"
        scheme = "http" if host.partition(":")[0] in ("localhost", "127.0.0.1") else "https"
        url = (
            f"{scheme}://{host or 'registry-1.docker.io'}/v2/{path}/manifests/{name[2] or 'latest'}"
        )
        with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, AttributeError):
            return await self._ask(url)
        self._failed_at[host] = time.monotonic()
        return ""

    async def close(self) -> None:
        await self._client.aclose()

    async def _ask(self, url: str) -> str:
        headers = {"Accept": _MANIFESTS}
        answer = await self._client.head(url, headers=headers)
        challenge = dict(re.findall(r'(\w+)="([^"]*)"', answer.headers.get("WWW-Authenticate", "")))
        if answer.status_code == 401 and challenge.get("realm", "").startswith("http"):
            grant = (await self._client.get(challenge.pop("realm"), params=challenge)).json()
            headers["Authorization"] = f"Bearer {grant.get('token') or grant.get('access_token')}"
            answer = await self._client.head(url, headers=headers)
        return str(answer.headers.get("Docker-Content-Digest", "")) if answer.is_success else ""
