"""The names of container images, and where an operator's copies of them are."""

import re
from collections.abc import Mapping

BUILT = "localhost/seagent-task"  # on no public registry, where a stranger could take the name
HOW_TO_PUSH = "seagent images build --dataset DATASET --push REGISTRY"
# What registries say. Docker Hub's quota of pulls lasts for hours, and a throttle may pass soon.
QUOTA_SPENT = re.compile("pull rate limit", re.IGNORECASE)
THROTTLED = re.compile("too ?many ?requests|rate limit", re.IGNORECASE)


def built_image(context_sha256: str) -> str:
    """Return the name of the image that is built from an archive with that hash."""
    return f"{BUILT}:{context_sha256[:32]}"


def split_registry(image: str) -> tuple[str, str]:
    """Return the registry's host, which is "" for Docker Hub, and the rest of the name."""
    host, slash, rest = image.partition("/")
    if slash and ("." in host or ":" in host or host == "localhost"):
        return ("" if host == "docker.io" else host), rest
    return "", image


def redirected(image: str, rewrites: Mapping[str, str], mirror: str) -> str:
    """Replace the longest prefix that has a rewrite, or else the registry by the mirror."""
    if prefix := max(filter(image.startswith, rewrites), key=len, default=""):
        return rewrites[prefix] + image.removeprefix(prefix)
    return f"{mirror.rstrip('/')}/{split_registry(image)[1]}" if mirror and image else image
