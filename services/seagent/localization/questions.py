"""What the reranking model is shown: many files in outline, and then a few files' code."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seagent.llm import Message
from seagent.llm.prompts import Prompts, estimate_tokens, shortened
from seagent.localization.ranking import Ranking
from seagent.sdk.snapshots import SnapshotReader
from seagent.v1.index_pb2 import Symbol

FILES = 5  # how many files have their definitions shown
_FILES_TOKENS, _DEFINITIONS_TOKENS = 9_000, 10_500  # each question, whole
_ISSUE_TOKENS = 2000
_OUTLINES = [10] * 20 + [5] * 30  # how many names the best files are shown with
_SHORT_OUTLINE = 2
WITH_CODE = 24  # how many definitions come with their code, while the rest are only named
_CODE_TOKENS = 250
_NAME_LENGTH = 100  # of a name's end, so that generated names do not crowd other entries out

_prompts = Prompts(__package__)


@dataclass(frozen=True)
class Question:
    message: Message
    candidates: list[int]  # the files or symbols that its numbers stand for, from 1


def which_files(ranking: Ranking, issue: str) -> Question:
    files = ranking.files.order.tolist()
    return _question("files", _FILES_TOKENS, issue, files, _outlines(ranking, files))


async def which_definitions(
    ranking: Ranking, issue: str, chosen: Sequence[int], reader: SnapshotReader
) -> Question:
    """Show the chosen files' symbols. The ranking's best files make up for too few."""
    files = list(dict.fromkeys([*chosen, *ranking.files.order.tolist()]))[:FILES]
    contents = await reader.contents(ranking.evidence.files[file].path for file in files)
    lines = {path: text.decode(errors="replace").split("\n") for path, text in contents.items()}

    def entry(number: int, symbol: Symbol) -> str:
        name = symbol.name[-_NAME_LENGTH:]
        tag = f'<code number="{number}" path="{symbol.path}" name="{name}"'
        if number <= WITH_CODE:
            code = "\n".join(lines[symbol.path][symbol.start_line - 1 : symbol.end_line])
            return f"{tag}>\n{shortened(code, _CODE_TOKENS)}\n</code>\n"
        name = name or f"lines {symbol.start_line}-{symbol.end_line}"
        return f"{number}. {symbol.path.rpartition('/')[2]}: {name}"

    symbols = _likeliest(ranking, files)
    entries = (entry(n, ranking.evidence.symbol(at)) for n, at in enumerate(symbols, 1))
    return _question("definitions", _DEFINITIONS_TOKENS, issue, symbols, entries)


def _outlines(ranking: Ranking, files: list[int]) -> Iterator[str]:
    sizes, evidence = iter(_OUTLINES), ranking.evidence
    for number, file in enumerate(files, 1):
        names = dict.fromkeys(
            evidence.files[file].names[at][-_NAME_LENGTH:]
            for at in (ranking.symbols_in(file) - evidence.first_symbol[file]).tolist()
        )
        outline = ", ".join(list(filter(None, names))[: next(sizes, _SHORT_OUTLINE)])
        yield f"{number}. {evidence.files[file].path}: {outline}".removesuffix(": ")


def _likeliest(ranking: Ranking, files: list[int]) -> list[int]:
    """Order symbols by their share within their file. Each file counts half of the one before."""
    symbols = [ranking.symbols_in(file) for file in files]
    scores = [ranking.symbols.scores[each] for each in symbols]
    shares = [each - np.logaddexp.reduce(each) - n * np.log(2) for n, each in enumerate(scores)]
    order = np.concatenate(symbols)[np.argsort(-np.concatenate(shares), kind="stable")]
    return list(map(int, order))


def _question(
    template: str, tokens: int, issue: str, candidates: list[int], entries: Iterable[str]
) -> Question:
    """Take the entries that fit."""
    issue = shortened(issue, _ISSUE_TOKENS)
    left = tokens - estimate_tokens(
        _prompts.message("user", template, issue=issue, entries="").text
    )
    shown = []
    for entry in entries:
        if (left := left - estimate_tokens(f"{entry}\n")) < 0:
            break
        shown.append(entry)
    message = _prompts.message("user", template, issue=issue, entries="\n".join(shown))
    return Question(message, candidates[: len(shown)])
