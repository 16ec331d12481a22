"""Finds, pulls and removes images on a Docker engine."""

import os
import re

import docker

from seagent.core.errors import (
    InvalidInputError,
    NotFoundError,
    NotReadyError,
    PullLimitError,
    SeagentError,
    UnavailableError,
)
from seagent.core.images import QUOTA_SPENT, THROTTLED
from seagent.sandboxes.docker.engine import explanation

_NO_SUCH_CALL = re.compile("^not found$|page not found|is not supported", re.IGNORECASE)
_LASTING = re.compile(
    "no matching manifest|manifest unknown|access denied|unauthorized", re.IGNORECASE
)
_OTHER_PLATFORM = re.compile("no matching manifest|platform|no image found in", re.IGNORECASE)


def platform() -> str:
    """Published images are for amd64, and so are the nodes that a cluster's Jobs ask for."""
    return os.environ.get("DOCKER_DEFAULT_PLATFORM") or "linux/amd64"


def local_digest(api: docker.APIClient, image: str) -> str:
    """Return the registry's digest of an image at hand, its id if it has none, or else ""."""
    if image.startswith(("/", ".")) or "/." in image:  # it becomes part of a URL's path
        raise InvalidInputError(f"{image!r} is not the name of an image")
    try:
        details = api.inspect_image(image)
    except docker.errors.NotFound:
        return ""
    return min(
        (name.rpartition("@")[2] for name in details.get("RepoDigests") or ()),
        default=str(details["Id"]),
    )


def registry_digest(api: docker.APIClient, image: str) -> str:
    try:
        return str(api.inspect_distribution(image)["Descriptor"]["digest"])
    except docker.errors.APIError as error:
        if error.status_code == 404 and _NO_SUCH_CALL.search(explanation(error).strip()):
            return ""  # Podman cannot be asked; a pull will tell
        if THROTTLED.search(explanation(error)):
            return ""  # which says nothing of the image
        raise NotFoundError(f"{image} cannot be pulled: {explanation(error)}") from None


def remove(api: docker.APIClient, image: str) -> None:
    try:
        if local_digest(api, image):
            api.remove_image(image)
    except docker.errors.APIError as error:
        if error.status_code != 404:
            raise NotReadyError(f"{image} cannot be removed: {explanation(error)}") from None


def pull(api: docker.APIClient, image: str) -> None:
    try:
        _pull(api, image, platform())
    except SeagentError as error:
        if not _OTHER_PLATFORM.search(str(error).replace(image, "")):
            raise
        _pull(api, image, None)  # it may have been built for this machine alone


def _pull(api: docker.APIClient, image: str, platform: str | None) -> None:
    try:
        # A pull that fails half-way still answers 200, and says so only among its events.
        for event in api.pull(image, stream=True, decode=True, platform=platform):
            if failure := event.get("errorDetail", {}).get("message") or event.get("error"):
                raise _refusal(image, failure)
    except docker.errors.APIError as error:
        raise _refusal(image, explanation(error), error.status_code) from None


def _refusal(image: str, said: str, status: int | None = None) -> SeagentError:
    if THROTTLED.search(said):  # as an outage, it is waited out before it stops the run
        limit = PullLimitError(f"{image}: {said}")
        return limit if QUOTA_SPENT.search(said) else UnavailableError(str(limit))
    kind = NotFoundError if status == 404 or _LASTING.search(said) else UnavailableError
    return kind(f"cannot pull {image}: {said}")
