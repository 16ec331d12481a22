"""Reads a block of an answer: a program, a session, a diff or a traceback."""

import re
from bisect import bisect
from collections.abc import Iterator

from seagent.names.bindings import CLASS, Bindings, Parts
from seagent.names.mentions import Block, Mention, Place, scan, symbols
from seagent.names.syntax import WORD, blank, blanked, non_code

_PYTHON = {"", "python", "py", "python3", "py3", "pycon", "ipython", "diff", "patch"}
_CURLY = {"js", "javascript", "jsx", "mjs", "ts", "typescript", "tsx", "go", "golang", "java"}
_CURLY |= {"rust", "rs", "c", "cpp", "c++"}
_LOOKS_CURLY = re.compile(r"[;{] *$[^\n]*\n[^\n]*[;}] *$|^\W{0,8}(func|fn|const|let) \w", re.M)
_LOOKS_TYPED = re.compile(
    r"^\s{0,80}(\$ |(python3?|pip|git|cd|export|npm|cargo|make) )|[├└]─", re.M
)
_PROMPT = re.compile(r"^ {0,80}(>>>|\.\.\.|In \[\d+\]:)( |$)")
_FRAME = re.compile(r'^ {0,80}File "([^"\n]{1,300})", line \d+(?:, in (\w+))?', re.MULTILINE)
_FROM = re.compile(r"\bfrom +([\w.]+) +import +(\([^()]{0,5000}\)|[^\n;]*)")
_IMPORT = re.compile(r"^ {0,80}import +([^\n;]+)", re.MULTILINE)
_ALIAS = re.compile(r"([\w.]+|\*)(?: +as +(\w+))?")
_CURLY_IMPORT = re.compile(
    r"""^[ \t]{0,80}(?:import|use|package)\b(?:[^;\n({]{0,300}[({][^;)}]{0,2000}[)}])?[^;\n]*"""
    r"|^[^\n]{0,300}\brequire\([^\n]*",
    re.MULTILINE,
)


def read_block(block: Block, own_names: set[str], bound: Bindings) -> Iterator[Mention]:
    text, language = _code_of(block)
    yield from _frames(text, block.start)
    if language == "text":
        yield from scan(_FRAME.sub(blank, text), block.start, Place.BLOCK_TEXT)
        return
    for found in non_code(language).finditer(text):
        yield from scan(found[0], block.start + found.start(), Place.BLOCK_TEXT)
    quoted, text = text, non_code(language).sub(blank, text)
    if language == "python":
        mentions, text = _python_imports(text, bound)
    else:
        mentions, text = _curly_imports(text, quoted, own_names, bound)
    for mention in mentions:
        mention.start, mention.end = block.start + mention.start, block.start + mention.end
        yield mention
    used = list(symbols(text, block.start, Place.CODE))
    bound.read(text, {mention.start - block.start: mention for mention in used})
    classes = [(0, ""), *((each.start() + block.start, each[1]) for each in CLASS.finditer(text))]
    for mention in used:
        if mention.parts[0] in ("self", "cls", "super"):
            mention.owner = classes[bisect(classes, mention.start, key=lambda c: c[0]) - 1][1]
        yield mention


def _code_of(block: Block) -> tuple[str, str]:
    """Blank what is not code in a session or a diff, and tell the language."""
    lines = block.text.split("\n")
    undocumented = non_code("python").sub(blank, block.text).split("\n")  # a doctest is no session
    if any(_PROMPT.match(line) and "..." not in line[:84].split() for line in undocumented):
        prompts = map(_PROMPT.match, lines)
        lines = [
            blanked(prompt[0]) + line[prompt.end() :] if prompt else blanked(line)
            for line, prompt in zip(lines, prompts, strict=True)
        ]
    elif block.label in ("diff", "patch"):
        headers = "--- ", "+++ ", "diff ", "index "
        lines = [
            f"#{x[1:]}" if x.startswith(headers) else re.sub("^(@@|[+-])", blank, x) for x in lines
        ]
    text = "\n".join(lines)
    guessed = block.label in ("", "diff", "patch")
    if block.label in _CURLY or (guessed and _LOOKS_CURLY.search(text)):
        return text, "curly"
    is_output = _FRAME.search(text) or (not block.label and _LOOKS_TYPED.search(text))
    return text, "python" if block.label in _PYTHON and not is_output else "text"


def _frames(text: str, offset: int) -> Iterator[Mention]:
    for frame in _FRAME.finditer(text):
        yield Mention(offset + frame.start(1), offset + frame.end(1), frame[1], Place.BLOCK_TEXT)
        if name := frame[2]:
            start = offset + frame.start(2)
            yield Mention(
                start, start + len(name), name, Place.BLOCK_TEXT, (name,), source=(frame[1],)
            )


def _python_imports(text: str, bound: Bindings) -> tuple[list[Mention], str]:
    found = []

    def add(match: re.Match[str], group: int, source: Parts) -> Parts:
        parts = tuple(match[group].split("."))
        start, end = match.span(group)
        found.append(
            Mention(start, end, match[group], Place.CODE, parts, is_import=True, source=source)
        )
        return parts

    for statement in _FROM.finditer(text):
        module = add(statement, 1, ())
        for alias in _ALIAS.finditer(text, *statement.span(2)):
            if alias[1] == "*":
                bound.stars.append(module)
            else:
                bound.imports[alias[2] or alias[1]] = module + add(alias, 1, module)
    text = _FROM.sub(blank, text)
    for statement in _IMPORT.finditer(text):
        for alias in _ALIAS.finditer(text, *statement.span(1)):
            module = add(alias, 1, ())
            bound.imports[alias[2] or module[0]] = module if alias[2] else module[:1]
    return found, _IMPORT.sub(blank, text)


def _curly_imports(
    text: str, quoted: str, own_names: set[str], bound: Bindings
) -> tuple[list[Mention], str]:
    """Bind what comes from elsewhere. What comes from the codebase is checked by its name."""
    found = []
    for statement in _CURLY_IMPORT.finditer(text):
        for line in re.split(r'(?<=")\s*\n', quoted[slice(*statement.span())]):
            if not own_names & set(WORD.findall(line.lower())) or line.startswith("package"):
                bound.local.update(WORD.findall(line))
        for word in WORD.finditer(text, *statement.span()):
            if not word[0].islower() and word[0] not in bound.local:
                found.append(Mention(*word.span(), word[0], Place.BACKTICKS, (word[0],)))
    bound.local.update(re.findall(r"\bas (\w+)", text))
    return found, _CURLY_IMPORT.sub(blank, text)
