"""Checks dotted names, starting from what the answer's own code has bound."""

import builtins
import re
from collections.abc import Sequence

from seagent.names.bindings import Bindings, Parts
from seagent.names.glossary import Glossary
from seagent.names.mentions import INVENTED, UNCHECKED, VERIFIED, Mention, Place, Status
from seagent.names.python import CALL
from seagent.names.scopes import Class, Doubt, Module, Scopes, Target, or_subclass

_MAX_DEPTH = 5  # of variables that are defined by one another
_LIBRARY_ALIASES = ("np", "pd", "plt", "sp", "tf")  # which answers use without importing
_LAST_WORD = re.compile(r".*(?=[A-Z])")


class Chains:
    def __init__(self, glossary: Glossary, bound: Bindings) -> None:
        self._glossary = glossary
        self._bound = bound
        self._scopes = Scopes(glossary)

    def status(self, mention: Mention) -> Status | None:
        """Return None unless it is certain what the name's first part refers to."""
        root, *rest = mention.parts
        if mention.is_import:
            return self.imported((*mention.source, *mention.parts), mention)
        if root in self._bound.imports:
            return self.imported((*self._bound.imports[root], *rest), mention)
        if rest and root in ("self", "cls", "this", "super"):
            return self._own(mention, next(part for part in rest if part != CALL))
        targets = self._start(root) if rest else []
        return self._follow(targets, rest, mention) if targets else None

    def imported(self, parts: Parts, mention: Mention) -> Status:
        return self._follow(self._scopes.imported(parts[0]), parts[1:], mention)

    def guess(self, mention: Mention) -> Status:
        """Check a name, assuming that its unbound first part means what it does in our code."""
        glossary, scopes, (root, *rest) = self._glossary, self._scopes, mention.parts
        if root in glossary.packages:
            return VERIFIED if glossary.words.issuperset(set(rest) - {CALL}) else INVENTED
        if glossary.depends_on(root) or root in _LIBRARY_ALIASES:
            return UNCHECKED
        usual = "" if glossary.is_often_imported(root) else glossary.usual_class(root)
        objects = scopes.classes_named(root) + scopes.classes_named(usual)
        modules = scopes.modules_named(root)
        status = self._follow([*objects, *modules], rest, mention)
        if status != INVENTED:
            return status
        if len(rest) == 1 and f"{root}.{rest[0]}" in glossary.usages:
            return VERIFIED
        is_module = glossary.is_often_imported(root) or root not in glossary.words
        is_cited = mention.called and mention.place != Place.CODE
        if is_cited or f"import={root}" in glossary.usages:
            is_module |= not glossary.mentions(rest[-1])
        is_sure = rest[-1] not in glossary.words if objects else is_module
        return INVENTED if is_sure else UNCHECKED

    def _start(self, root: str, depth: int = 0) -> list[Target]:
        scopes, bound = self._scopes, self._bound
        if imported := bound.imports.get(root):
            return scopes.follow(scopes.imported(imported[0]), imported[1:]) or [None]
        if root in bound.bases and not self._glossary.has(root):
            bases = [each for base in bound.bases[root] for each in self._value(base, depth)]
            return [Class("answer.py", root, {"members": {}, "bases": bases})]
        if value := bound.values.get(root):
            made = self._value(value, depth)
            return made if value[-1] == CALL else list(map(or_subclass, made))
        if root in bound.local and root not in bound.bases:
            return []
        is_type = root.lstrip("_")[:1].isupper() and root not in vars(builtins)
        targets = scopes.defined(root) if is_type else scopes.imported(root)
        return [each for each in targets if isinstance(each, Class)] or targets

    def _value(self, parts: Parts, depth: int) -> list[Target]:
        if parts[0] in self._glossary.packages and parts[1:]:
            parts = parts[1:]
        start = self._start(parts[0], depth + 1) if depth < _MAX_DEPTH else []
        return self._scopes.follow(start, parts[1:]) or [None]

    def _own(self, mention: Mention, name: str) -> Status:
        """Check `self.name`, in a class that the answer quotes, defines or leaves unnamed."""
        bound, owner = self._bound, mention.owner
        if name in bound.attributes or name in bound.local:
            return UNCHECKED
        if owner and (self._glossary.has(owner) or (mention.called and bound.bases[owner])):
            return self._follow(self._start(owner), [name], mention)
        if name in self._glossary.words:
            return VERIFIED
        return UNCHECKED if owner else INVENTED

    def _follow(self, targets: list[Target], parts: Sequence[str], mention: Mention) -> Status:
        if not any(targets):
            return UNCHECKED
        for part in parts:
            # A package can have a function and a module of one name.
            known = [each for each in targets if isinstance(each, Module | Class)]
            if not known and part != CALL:
                break
            self._scopes.doubt = Doubt.NONE
            if not (found := self._scopes.follow(targets if part == CALL else known, [part])):
                return UNCHECKED if None in targets else self._missing(known, part, mention)
            targets = found
        return VERIFIED

    def _missing(self, owners: list[Module | Class], name: str, mention: Mention) -> Status:
        glossary, doubt = self._glossary, self._scopes.doubt
        classes = [owner for owner in owners if isinstance(owner, Class)]
        modules = (each.path.rpartition("/")[2] for each in owners if isinstance(each, Module))
        is_set = any(f"{module}.{name}=" in glossary.usages for module in modules)
        if is_set or any(self._is_added(owner, name) for owner in classes):
            return VERIFIED
        if name in self._bound.attributes or name in self._bound.definitions:
            return UNCHECKED
        if any(owner.file == "answer.py" for owner in classes) and name in self._bound.local:
            return UNCHECKED
        is_setting = name.isupper() and mention.place != Place.CODE
        if doubt == Doubt.ANYTHING and not is_setting:
            return UNCHECKED
        is_loose = doubt != Doubt.NONE or any(not owner.exact for owner in classes)
        return UNCHECKED if is_loose and name in glossary.words else INVENTED

    def _is_added(self, owner: Class, name: str) -> bool:
        """Tell whether the codebase uses or sets a member from outside its class, or the member
        belongs to a subclass that the class's __new__ may return."""
        usages = self._glossary.usages
        for each in self._scopes.with_ancestors(owner):
            if isinstance(each, Class):
                variable = _LAST_WORD.sub("", each.name).lower()
                if f"{each.name}.{name}" in usages or f"{variable}.{name}=" in usages:
                    return True
        siblings = self._glossary.scope(owner.file).values()
        subclasses = [s for s in siblings if isinstance(s, dict) and owner.name in s["bases"]]
        return "__new__" in owner.body["members"] and any(name in s["members"] for s in subclasses)
