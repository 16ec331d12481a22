"""Whose is a name that the codebase lacks? Only one that is offered as its own is invented."""

import re

from seagent.names.bindings import Bindings
from seagent.names.cues import Cues, speaks_to_reader
from seagent.names.glossary import Glossary
from seagent.names.mentions import Mention, Place
from seagent.names.standard import RESERVED, standard_names
from seagent.names.syntax import COMPOUND

_PLACEHOLDER = re.compile(r"_*(my|your|some|do|foo|bar|example)(_|(?-i:[A-Z])|$)", re.IGNORECASE)
_ABOUT_READER = re.compile(r"\byou\b(?! (?:can|could|may|should|want))")
_OUTSIDERS = ("library", "framework", "standard")


class Attribution:
    def __init__(self, glossary: Glossary, prose: str, bound: Bindings) -> None:
        self._glossary = glossary
        self._prose = prose
        self._bound = bound
        self._is_advice = speaks_to_reader(prose)
        # Code of the reader's, as opposed to a quotation or a line or two.
        self._has_own_code = bool(bound.imports) or not all(map(glossary.has, bound.definitions))

    def is_disowned(self, mention: Mention) -> bool:
        in_prose = mention.place in (Place.PROSE, Place.BACKTICKS)
        if not (in_prose or (mention.place == Place.ASIDE and not mention.parts)):
            return False
        cues = Cues(self._prose, mention)
        return cues.is_new_file() or (in_prose and cues.disowned())

    def is_claimed(self, mention: Mention, name: str) -> bool:
        """Tell whether a single word is offered as one of the codebase's names."""
        glossary, is_compound = self._glossary, bool(COMPOUND.search(name))
        if _PLACEHOLDER.match(name) or name.startswith("__") or name.endswith("_"):
            return False
        if name in standard_names() and "py" in glossary.suffixes:
            return False
        is_like_ours = is_compound and ("_" in name or glossary.ends_like_ours(name))
        if name in glossary.prose and (name.isupper() or not is_like_ours):
            return False  # a product, an environment variable or a word, known from the docs
        if name.isupper() and is_compound and glossary.alien_pieces(name.partition("_")[0]):
            return False  # another product's setting
        is_alien = bool(glossary.alien_pieces(name))
        if mention.place == Place.CODE:
            stars = (module[0] not in glossary.roots for module in self._bound.stars)
            if any(stars) or (is_alien and self._has_own_code):
                return False
            if name.isupper():
                return is_compound and not self._has_own_code
            if name[0].isupper() and (self._has_own_code or not mention.called):
                return is_like_ours
            return is_compound and mention.called
        cues = Cues(self._prose, mention)
        if is_alien and name.islower() and _ABOUT_READER.search(cues.sentence):
            return False
        if mention.parts[1:] and not is_compound:  # such as Invoice.total, but not U.S. or ASP.NET
            is_code = cues.has_brackets or mention.parts[-1][0].islower()
            return is_code and not (is_alien and self._is_advice)
        if is_like_ours or (mention.called and cues.has_brackets):
            return mention.called or name[0].isupper() or not cues.is_argument
        if mention.place == Place.PROSE:
            return is_compound and cues.as_code() and not name[-1].isupper()
        return not cues.is_argument and (is_compound or cues.as_code() or cues.is_beside_path)

    def is_someone_elses(self, mention: Mention) -> bool:
        cues, glossary = Cues(self._prose, mention), self._glossary
        folder, slash, _ = mention.text.partition("/")
        in_other_tree = slash and not glossary.sources_under(folder)
        if cues.elsewhere() or (in_other_tree and (self._is_advice or self._has_own_code)):
            return True
        owner = cues.owner()
        root = owner.partition(".")[0]
        if not root or root.lower() in glossary.own_names or glossary.endings(owner):
            return False
        if root.isalpha() and root.islower():
            return root in RESERVED or root in _OUTSIDERS or glossary.depends_on(root)
        return not glossary.definers(root)
