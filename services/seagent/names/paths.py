"""Decides whether a path is the snapshot's."""

import re

from seagent.names.glossary import Glossary
from seagent.names.mentions import INVENTED, UNCHECKED, VERIFIED, Mention, Place, Status
from seagent.names.syntax import WORD

_PREFIX = re.compile(r".*/(?:site-packages|dist-packages|node_modules)/|^[ab.]/(?=.*/)|^\./")
_OUTSIDE = re.compile(r"/|~|\.\./|[A-Z]:")
_PLACEHOLDER = re.compile(r"(^|/)(my(?!sql)|your|path/to/|foo(?!t)|example)|\.\.\.|^[A-Z]\w+\.js$")
_KEPT = ("md", "rst", "yaml", "yml", "toml")  # beside source. Other files may be a program's data.


def is_rooted(glossary: Glossary, written: str) -> bool:
    """Tell whether a path starts at one of the snapshot's top folders or packages."""
    first, _, rest = _plain(written).partition("/")
    return bool(rest) and (first in glossary.folders or first in glossary.roots)


def path_status(glossary: Glossary, mention: Mention) -> Status:
    written, path = mention.text, _plain(mention.text)
    first, _, rest = path.partition("/")
    is_file, is_outside = "." in path.rpartition("/")[2], _OUTSIDE.match(written)
    if not (is_file or mention.place == Place.BACKTICKS or written.endswith("/")):
        return VERIFIED if path in glossary.files or path in glossary.folders else UNCHECKED
    if glossary.endings(path) or (first in glossary.own_names and rest in glossary.files):
        return VERIFIED
    if is_rooted(glossary, written):  # unless it is a URL's path, or a module's
        return (
            UNCHECKED
            if not is_file and (is_outside or glossary.endings(f"{path}.py"))
            else INVENTED
        )
    suffix = path.rpartition(".")[2]
    is_unheard_of = not all(map(glossary.mentions, WORD.findall(path.removesuffix(suffix))))
    is_kept = suffix in glossary.suffixes or (suffix in _KEPT and rest and is_unheard_of)
    is_claimed = is_kept and mention.place != Place.BLOCK_TEXT
    is_known = glossary.depends_on(first) or f"file={path}" in glossary.usages
    is_ours = is_claimed and not (is_outside or is_known or _PLACEHOLDER.search(path))
    return INVENTED if is_ours else UNCHECKED


def _plain(written: str) -> str:
    return _PREFIX.sub("", written.replace("\\", "/")).strip("/")
