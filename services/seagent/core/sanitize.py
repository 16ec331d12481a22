"""Makes users' text safe to use as a name, and their URLs safe to show."""

import hashlib
import re
from collections.abc import Mapping

_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}")


def is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def is_variable(name: str) -> bool:
    """Tell whether a shell can export a variable of that name."""
    return name.isascii() and name.isidentifier()


def safe_name(text: str) -> str:
    """Return one path component for any text: the text itself if it is plain."""
    if is_plain(text):
        return text
    readable = re.sub(r"[^A-Za-z0-9_-]+", "_", text)[-60:]
    # No plain text starts with "_", so this cannot be another text's name.
    return f"_{readable}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


def is_inside(path: str) -> bool:
    """Tell whether a path names something below the folder that it starts from."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


def without_secrets(text: str) -> str:
    """Drop the credentials and the query from every URL in the text."""
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]*", r"\1", text)


def hidden(data: bytes, secrets: Mapping[str, str]) -> bytes:
    """Put each secret's name in its place. A short value is no secret, and is in any text."""
    for name, value in secrets.items():
        if len(value) >= 8:
            data = data.replace(value.encode(), f"${{{name}}}".encode())
    return data
