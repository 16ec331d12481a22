"""What the sentence around a name says about it.

In these patterns § is the name, and ¤ any other text in backticks.
"""

import re

from seagent.names.mentions import Mention, Place

_REACH = 160
_SENTENCE_END = re.compile(r"[.!?](?:\*\*)?\s|\n\s*(?:\n|[-*|] |\d+\. )|\|")
_SPAN = re.compile(r"`[^`]*`")
_KIND = (
    "(?:method|function|class|subclass|module|file|helper|setting|option|key|hook|decorator|test"
    "|attribute|property|field|flag|signal|mixin|package|script|parameter|argument|constant|action"
    "|variable|exception|folder|directory|command|wrapper|type|struct|interface|trait|utility)"
)
_UNIT = "(?:method|function|class|module|file|helper|test|script|folder|directory)"
_WORD = r"(?:[\w'-]+ )"
_LISTED = r"(?:(?:¤|[A-Z]\w+)(?: \w+)?(?:,|,? or|,? and| nor) (?:an? |the )?){0,4}§"
_MAKE = "(?:create|add|write|define|introduce|implement|make|extract|expose)"
_MAKING = "(?:creating|adding|writing|defining|introducing|implementing)"
_HAVE = r"(?:find|have|has|provide|define|ship|include|offer|expose|see|contain|locate|look\w* for)"
_NOT = "(?: not|n't)"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_DENIED = _any_of(
    r"\b(?:no|neither|nor|without an?|lacks(?: an?)?|nothing (?:like|called|named)) "
    rf"(?:(?:such|built-in|separate|dedicated|public|{_KIND}|called|named|as|thing) ){{0,4}}"
    + _LISTED,
    rf"(?:n't|\bnot|\bnever) {_WORD}?{_HAVE} (?:an? |any |the )?(?:{_KIND} \w+ed )?{_LISTED}",
    rf"(?:n't|\bis not) an? {_LISTED}|\bnot §|§[^¤]{{0,40}}\b(?:no such|neither exist|is none)",
    r"§(?: \w+)?(?:,? (?:or|and|nor) ¤)?,? (?:which |that |but (?:it|that) )?"
    rf"(?:(?:does|do|did){_NOT} {_WORD}?exist|no longer exists"
    rf"|(?:is|are){_NOT} (?:defined|part|in th|present|available|a real|provided"
    r"|implemented(?! (?:in|by|as|with)))"
    r"|(?:was|were|has been|have been) (?:removed|renamed|dropped))",
)
_PROPOSED = _any_of(
    rf"\b(?:{_MAKE}|{_MAKING}|need|want|propose|suggest|give {_WORD}{{0,2}}\w+) "
    rf"(?:an?|another|one|two) (?!call to){_WORD}{{0,3}}?{_LISTED}"
    r"(?! (?:instance|object|entry|call|to ¤))",
    rf"\b(?:create|add|write|define|implement) (?:an? |the )?{_UNIT}s? {_LISTED}",
    rf"\b(?:create|add|write) a new\b[^§]{{0,60}}\b(?:with|containing) an? (?:{_UNIT} )?§",
    rf"\b(?:(?:suggest|recommend|consider|propose) {_MAKING}|I propose) {_LISTED}",
    r"\b(?:add|write) (?:some |the )?tests in §",
    r"(?:^|\b(?:then|to|could|would) )extract\b[^§]{0,40}\binto §",
    r"§(?: \w+)? (?:would|will) (?:need|have) to be (?:created|written|implemented|added(?! to))",
    rf"\b(?:{_MAKE}|give) {_WORD}{{0,2}}an? {_WORD}{{0,2}}(?:{_KIND}|predicate), §",
    rf"\b(?:create|creating|write|define|introduce|introducing) {_LISTED}",
    rf"(?:would|could|'d|'ll|will|let's|let us|\bI|\bwe) {_WORD}?add(?:ed)? {_LISTED}",
    rf"(?:would|could|'d|let's) implement {_LISTED}",
    r"\b(?:add|adding) § (?:next to|beside|alongside|as a new|with)",
    rf"\b(?:new|proposed|hypothetical) {_WORD}?{_KIND}s?\b[^§¤]{{0,30}}{_LISTED}",
    rf"\b(?:new|proposed|hypothetical) {_LISTED}(?: {_WORD}?{_KIND}\b|\.\w)",
    r"\b(?:call|name|save) (?:it|this|them)(?: as| in)? §|(?:'d|ould|might) (?:call|name) §,?$",
    rf"\b{_MAKE}\b[^§]{{0,60}}\b(?:called|named) §|\b(?:renam|copy|mov)\w*\b[^§]{{0,60}}\bto §",
    r"§(?: \w+)? yourself|§[^§¤]{0,20}\b(?:good|reasonable|better) name\b|§ \((?:a )?new\b",
    r"\ba § (?:\w+ )?(?:could|would|might)\b",
)
_READERS = _any_of(
    rf"\byour (?:own |new |custom |\w+'s )?{_LISTED}",
    r"§(?:(?:,|,? and| or) ¤){0,3} (?:is|are|stands? for) (?:your|whatever|a placeholder)",
    rf"§ (?:is|are) the (?:(?!if|when){_WORD}){{1,4}}you\b|\breplace § with (?:your|whatever)",
)
# These count only for a name whose first part is not from the codebase.
_ELSEWHERE = _any_of(
    rf"\bimplement {_LISTED}",
    r"\b(?:your|their|my|our|the user's)\b(?: [\w'¤-]+,?){0,3} (?:¤ (?:and|or) )?§",
    r"§[^§¤]{0,30}\b(?:of your own|(?:in|on|from|of) (?:your|their)\b(?! setting| config))",
    r"\b(?:say|e\.g\.,?|for example(?: as)?,?|for instance,?|something like|perhaps) (?:an? )?§",
    r"\b(?:install|installing|pip install|swap in|third-party|external) (?:the )?§",
    rf"§(?:\W{{1,3}}| {_WORD}?)(?:package|library|extension|plugin|runtime|server|crate|driver)\b",
    r"\b(?:librar(?:y|ies)|packages?|extensions?|tools?|servers?|third-party \w+),? "
    r"(?:such as|like|called) (?:¤,? (?:or |and )?){0,3}§",
    r"\w-\w+ (?:package|library|extension|plugin)\b[^§]*§",
    r"\b(?:parameter|argument|variable|keyword|kwarg|column|table)s? §",
    r"§ (?:keyword |local )?(?:parameter|argument|variable|column|table|header|kwarg)",
)
_AS_CODE = _any_of(rf"§ {_KIND}\b", rf"\b(?:{_KIND}|calls?|raises?|by|via|use) §")
_SOMEONES = re.compile(
    r"\b([A-Z][\w.]+|\w+-\w+|library|framework)(?:'s| and its) (?:own )?(?:[\w-]+ )?§"
    r"|§(?: \w+)?,? \(?(?:from|in|of|(?:comes|provided|inherited) (?:from|by)) (?:the )?"
    r"(@?[A-Za-z][\w.-]+)"
)
_YOU = _any_of(
    r"\byour?\b(?!(?:.ll| will| can)? (?:find|see)\b)", r"\b(?:put|drop|paste|save) (?:this|it) in"
)
# What leads up to a path in a list, or on the first line of a block.
_NEW_FILES = re.compile(
    r"\b(?:create|new) (?:[\w-]+ ){0,3}(?:file|module|script)s?\b[^.:\n]*:[\s*]*"
    r"(?:\n *(?:[-*]|\d+\.) [^\n]*)*(?:\n *(?:[-*]|\d+\.) [`*]*)?\Z",
    re.IGNORECASE,
)


def speaks_to_reader(prose: str) -> bool:
    return bool(_YOU.search(prose))


class Wording:
    def __init__(self, prose: str, mention: Mention) -> None:
        before = prose[max(0, mention.start - _REACH) : mention.start]
        after = prose[mention.end : mention.end + _REACH]
        in_backticks = mention.place == Place.BACKTICKS
        row = before.rpartition("\n")[2] + after.partition("\n")[0]
        self.is_beside_path = bool(re.search(r"\w/\w+\.\w", row))
        self.has_brackets = in_backticks or after.startswith("()")
        is_inside = in_backticks and before.rpartition("`")[2].strip("@ ")
        self.is_argument = bool(is_inside or re.match(" ?=", after))
        self._before = before
        before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
        if in_backticks:
            before, after = before.rpartition("`")[0], after.partition("`")[2]
        self._is_path = not mention.parts
        self._plain = _tidied(f"{before}§{after}".replace("`", ""))
        self.sentence = _tidied(f"{_SPAN.sub('¤', before)}§{_SPAN.sub('¤', after)}")

    def is_hypothetical(self) -> bool:
        """Tell whether the name is said not to exist, is proposed, or is the reader's own."""
        is_new = self._is_path and bool(re.search(r"\bnew §|§ (in|of) your\b", self._plain))
        return is_new or any(each.search(self.sentence) for each in (_DENIED, _PROPOSED, _READERS))

    def is_new_file(self) -> bool:
        return self._is_path and bool(_NEW_FILES.search(self._before))

    def elsewhere(self) -> bool:
        return bool(_ELSEWHERE.search(self.sentence))

    def as_code(self) -> bool:
        return bool(_AS_CODE.search(self.sentence))

    def owner(self) -> str:
        """Return X of "X's §" or "§ from X"."""
        found = _SOMEONES.search(self._plain)
        return (found[1] or found[2]).rstrip(".") if found else ""


def _tidied(sentence: str) -> str:
    return " ".join(re.sub(r"[*\[\]]|(?<=§)\(\)", "", sentence).replace("\u2019", "'").split())
