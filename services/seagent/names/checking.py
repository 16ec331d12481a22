"""Decides whether each name in a text exists. When in doubt, it leaves a name unchecked."""

from collections.abc import Iterator
from itertools import pairwise

from seagent.core.errors import InvalidInputError
from seagent.names.attribution import Attribution
from seagent.names.bindings import Bindings, Parts
from seagent.names.chains import Chains
from seagent.names.code import read_block
from seagent.names.glossary import Glossary
from seagent.names.mentions import (
    INVENTED,
    UNCHECKED,
    VERIFIED,
    Mention,
    Place,
    Status,
    prose_mentions,
    split,
)
from seagent.names.paths import is_rooted, path_status
from seagent.names.python import CALL
from seagent.names.standard import RESERVED
from seagent.names.syntax import COMPOUND, WORD
from seagent.v1 import index_pb2 as pb

_MAX_NAMES = 10_000
_MAX_USES = 20
_ALSO_MEMBERS = ("json", "lock", "log", "db", "sql", "cfg")


def check_names(glossary: Glossary, text: str, within: range) -> list[pb.Name]:
    prose, blocks = split(text)
    bound = Bindings()
    mentions = [each for block in blocks for each in read_block(block, glossary.own_names, bound)]
    uses: dict[str, list[Mention]] = {}
    for mention in sorted([*mentions, *prose_mentions(prose)], key=lambda mention: mention.start):
        if _is_member(glossary, mention):
            mention.parts = tuple(mention.text.split("."))
        if mention.end - 1 in within and len(uses.setdefault(mention.text, [])) < _MAX_USES:
            uses[mention.text].append(mention)
    if len(uses) > _MAX_NAMES:
        raise InvalidInputError(f"the text has over {_MAX_NAMES:,} different names")
    statuses = _Checker(glossary, prose, bound).statuses(uses)
    return [
        pb.Name(
            text=name,
            kind=pb.NAME_KIND_SYMBOL if each[0].parts else pb.NAME_KIND_PATH,
            status=statuses[name],
            spans=[pb.Span(start=use.start, end=use.end) for use in each],
            words_occur=all(map(glossary.mentions, WORD.findall(name))),
        )
        for name, each in uses.items()
    ]


def _is_member(glossary: Glossary, mention: Mention) -> bool:
    """Tell whether a name only looks like a file's, as shop.json or Cart.lock may."""
    if mention.parts or "/" in mention.text or mention.text.endswith(".py"):
        return False
    root, _, rest = mention.text.partition(".")
    is_of_class = root[:1].isupper() and rest in _ALSO_MEMBERS and glossary.has(root)
    return (is_of_class or root in glossary.roots) and not glossary.endings(mention.text)


class _Checker:
    def __init__(self, glossary: Glossary, prose: str, bound: Bindings) -> None:
        self._glossary = glossary
        self._bound = bound
        self._chains = Chains(glossary, bound)
        self._attribution = Attribution(glossary, prose, bound)

    def statuses(self, uses: dict[str, list[Mention]]) -> dict[str, Status]:
        """A name that is hypothetical in one place does not count as invented in any other."""
        found, hypothetical = {}, set[Parts]()
        for name, each in uses.items():
            seen = set(map(self._status, each))
            found[name] = next(s for s in (INVENTED, VERIFIED, UNCHECKED) if s in seen)
            if found[name] != VERIFIED and any(map(self._attribution.is_hypothetical, each)):
                hypothetical.update(self._keys(each[0]))
        for name, (first, *_) in uses.items():
            steps = self._steps(first)
            unknown = [("new", word) for word in self._glossary.unknown_subwords(name)]
            keys = [(name,), *zip(steps), *pairwise(steps), *unknown]
            if found[name] == INVENTED and not hypothetical.isdisjoint(keys):
                found[name] = UNCHECKED
        return found

    def _keys(self, mention: Mention) -> Iterator[Parts]:
        """Yield the keys that related names share with this one: its end, or an unknown word."""
        steps = self._steps(mention)
        yield steps[-1:] if mention.parts else steps[-2:]
        yield (mention.text.rpartition("/")[2],)
        yield from (
            ("new", word) for word in self._glossary.unknown_subwords(steps[-1].partition(".")[0])
        )

    def _steps(self, mention: Mention) -> Parts:
        """Return a name's fully qualified parts. A path is read as a module's name."""
        if not mention.parts:
            return tuple(mention.text.rstrip("/").removesuffix(".py").split("/"))
        root, *rest = (*mention.source, *mention.parts)
        return (*self._bound.imports.get(root, [root]), *rest)

    def _status(self, mention: Mention) -> Status:
        if not mention.parts:
            status = path_status(self._glossary, mention)
            is_ours = is_rooted(self._glossary, mention.text)
            return status if is_ours else self._if_ours(status, mention)
        if mention.place == Place.BLOCK_TEXT:
            return self._in_block_text(mention)
        if (certain := self._chains.status(mention)) is not None:
            return certain
        root, *rest = mention.parts
        if not rest:
            return self._bare(mention, root)
        if root in self._bound.local or root in RESERVED:
            return UNCHECKED
        if root.lstrip("_")[:1].isupper() or rest[0] == CALL:
            return INVENTED if self._bare(mention, root) == INVENTED else UNCHECKED
        return self._if_ours(self._chains.guess(mention), mention)

    def _in_block_text(self, mention: Mention) -> Status:
        """In strings and shell commands, check only what is marked as the codebase's."""
        glossary, (root, *rest) = self._glossary, mention.parts
        if mention.source:  # the function of a traceback's frame
            is_ours = is_rooted(glossary, mention.source[0])
        elif len(rest) > 1 and root in glossary.roots:
            return self._chains.imported(mention.parts, mention)
        elif rest and mention.called and root[0].isupper() and glossary.has(root):
            return self._chains.status(mention) or UNCHECKED
        else:  # an environment variable
            prefix, underscore, _ = root.partition("_")
            is_ours = root.isupper() and bool(underscore) and prefix.lower() in glossary.own_names
        if not is_ours or root in glossary.words:
            return VERIFIED if is_ours else UNCHECKED
        return UNCHECKED if root.isupper() and glossary.mentions(root) else INVENTED

    def _bare(self, mention: Mention, name: str) -> Status:
        glossary, in_code = self._glossary, mention.place == Place.CODE
        if name in RESERVED or (name in self._bound.local and not glossary.has(name)):
            return UNCHECKED
        if glossary.definers(name) or name in glossary.own_names:
            return UNCHECKED if in_code and name in self._bound.local else VERIFIED
        if name in glossary.words:
            is_variable = in_code and not mention.called
            return UNCHECKED if is_variable or not COMPOUND.search(name) else VERIFIED
        is_claimed = self._attribution.is_claimed(mention, name)
        return self._if_ours(INVENTED, mention) if is_claimed else UNCHECKED

    def _if_ours(self, status: Status, mention: Mention) -> Status:
        is_withdrawn = status == INVENTED and self._attribution.is_someone_elses(mention)
        return UNCHECKED if is_withdrawn else status
