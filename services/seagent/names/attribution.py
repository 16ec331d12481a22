"""Decides whether a text presents a missing name as the codebase's. Only then is it invented."""

import re

from seagent.names.bindings import Bindings
from seagent.names.glossary import Glossary
from seagent.names.mentions import Mention, Place
from seagent.names.standard import RESERVED, standard_names
from seagent.names.syntax import COMPOUND
from seagent.names.wording import Wording, speaks_to_reader

_PLACEHOLDER = re.compile(r"_*(my|your|some|do|foo|bar|example)(_|(?-i:[A-Z])|$)", re.IGNORECASE)
_ABOUT_READER = re.compile(r"\byou\b(?! (?:can|could|may|should|want))")
_OUTSIDERS = ("library", "framework", "standard")


class Attribution:
    def __init__(self, glossary: Glossary, prose: str, bound: Bindings) -> None:
        self._glossary = glossary
        self._prose = prose
        self._bound = bound
        self._is_advice = speaks_to_reader(prose)
        # The text has a program for the reader, not just a quotation or a line or two.
        self._has_own_code = bool(bound.imports) or not all(map(glossary.has, bound.definitions))

    def is_hypothetical(self, mention: Mention) -> bool:
        in_prose = mention.place in (Place.PROSE, Place.BACKTICKS)
        if not (in_prose or (mention.place == Place.BLOCK_TEXT and not mention.parts)):
            return False
        wording = Wording(self._prose, mention)
        return wording.is_new_file() or (in_prose and wording.is_hypothetical())

    def is_claimed(self, mention: Mention, name: str) -> bool:
        """Tell whether a single word is presented as one of the codebase's names."""
        glossary, is_compound = self._glossary, bool(COMPOUND.search(name))
        if _PLACEHOLDER.match(name) or name.startswith("__") or name.endswith("_"):
            return False
        if name in standard_names() and "py" in glossary.suffixes:
            return False
        is_like_ours = is_compound and ("_" in name or glossary.ends_like_ours(name))
        if name in glossary.prose and (name.isupper() or not is_like_ours):
            return False  # a product, an environment variable or a word, known from the docs
        if name.isupper() and is_compound and glossary.unknown_subwords(name.partition("_")[0]):
            return False  # another product's setting
        is_unfamiliar = bool(glossary.unknown_subwords(name))
        if mention.place == Place.CODE:
            stars = (module[0] not in glossary.roots for module in self._bound.stars)
            if any(stars) or (is_unfamiliar and self._has_own_code):
                return False
            if name.isupper():
                return is_compound and not self._has_own_code
            if name[0].isupper() and (self._has_own_code or not mention.called):
                return is_like_ours
            return is_compound and mention.called
        wording = Wording(self._prose, mention)
        if is_unfamiliar and name.islower() and _ABOUT_READER.search(wording.sentence):
            return False
        if mention.parts[1:] and not is_compound:  # such as Invoice.total, but not U.S. or ASP.NET
            is_code = wording.has_brackets or mention.parts[-1][0].islower()
            return is_code and not (is_unfamiliar and self._is_advice)
        if is_like_ours or (mention.called and wording.has_brackets):
            return mention.called or name[0].isupper() or not wording.is_argument
        if mention.place == Place.PROSE:
            return is_compound and wording.as_code() and not name[-1].isupper()
        looks_like_code = is_compound or wording.as_code() or wording.is_beside_path
        return looks_like_code and not wording.is_argument

    def is_someone_elses(self, mention: Mention) -> bool:
        wording, glossary = Wording(self._prose, mention), self._glossary
        folder, slash, _ = mention.text.partition("/")
        in_other_tree = slash and not glossary.is_source_folder(folder)
        if wording.elsewhere() or (in_other_tree and (self._is_advice or self._has_own_code)):
            return True
        owner = wording.owner()
        root = owner.partition(".")[0]
        if not root or root.lower() in glossary.own_names or glossary.endings(owner):
            return False
        if root.isalpha() and root.islower():
            return root in RESERVED or root in _OUTSIDERS or glossary.depends_on(root)
        return not glossary.definers(root)
