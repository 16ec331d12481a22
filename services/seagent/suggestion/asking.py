"""Answers a question about a snapshot from the code that localization finds for it."""

import re

from seagent.core.errors import InvalidInputError
from seagent.core.limits import bounded
from seagent.core.messages import enum_name, require_known
from seagent.core.usage import add_usage
from seagent.llm import Message, Model
from seagent.llm.errors import ContextOverflowError
from seagent.llm.prompts import Prompts, estimate_tokens, shortened
from seagent.rpc.channels import Stubs
from seagent.sdk.selections import Cut, cut_at
from seagent.sdk.snapshots import SnapshotReader
from seagent.solvers.excerpts import Excerpt, choose_code
from seagent.solvers.tree import Tree, split_lines
from seagent.v1 import localization_pb2 as localization
from seagent.v1 import questions_pb2 as questions
from seagent.v1 import suggestion_pb2 as pb
from seagent.v1.usage_pb2 import Usage

_PROMPTS = Prompts("seagent.suggestion")
_METHODS = {
    questions.RETRIEVAL_EMBEDDINGS: localization.LOCALIZATION_METHOD_SEMANTIC,
    questions.RETRIEVAL_UNIFIED: localization.LOCALIZATION_METHOD_HYBRID,
}
_LOCATIONS = 50
_LEAST_TOKENS = 500
_QUERY_TOKENS = 8000
_LINES_AT_CURSOR = 30
_LINE_NUMBER = re.compile(r"^\d+: ", re.MULTILINE)
_CITATION = re.compile(r":L?(\d{1,9})(?:[-\u2013]L?(\d{1,9}))?")


async def ask(stubs: Stubs, request: pb.AskRequest, model: Model | None) -> pb.AskResponse:
    """Without a model, return the prompt."""
    tokens = _checked(request)
    reader = SnapshotReader(stubs.snapshot, request.snapshot)
    cut = await cut_at(reader, request.selection) if request.HasField("selection") else None
    locations = await _locate(stubs, request, cut)
    paths = [file.path for file in locations.files]
    if cut and request.recipe == questions.RECIPE_COMPLETION:  # its file holds the answer
        paths = [path for path in paths if path != cut.path]
    texts = await Tree(reader, await reader.files(paths) if paths else []).texts(paths)
    numbered = {path: _numbered(text, 1) for path, text in texts.items()}
    usage = Usage()
    while True:
        messages, excerpts = _prompt(request, cut, choose_code(numbered, locations, tokens), tokens)
        if not model:
            prompt = [pb.PromptMessage(role=each.role, content=each.text) for each in messages]
            return pb.AskResponse(excerpts=excerpts, prompt=prompt)
        try:
            reply = await model.reply(messages)
        except ContextOverflowError as error:
            add_usage(usage, error.usage)
            if (tokens := tokens // 2) < _LEAST_TOKENS:
                raise
            continue
        add_usage(usage, reply.usage)
        return pb.AskResponse(
            answer=reply.text,
            citations=_citations(reply.text, [excerpt.path for excerpt in excerpts]),
            excerpts=excerpts,
            usage=usage,
            warnings=reply.warnings,
        )


def _checked(request: pb.AskRequest) -> int:
    require_known(questions.Retrieval, request.context, "context")
    require_known(questions.Recipe, request.recipe, "recipe")
    request.recipe = request.recipe or questions.RECIPE_CHAT
    if request.recipe == questions.RECIPE_CHAT and not request.question.strip():
        raise InvalidInputError("the question is empty")
    if request.recipe != questions.RECIPE_CHAT and not request.HasField("selection"):
        raise InvalidInputError("this recipe needs a selection")
    return bounded("context_tokens", request.context_tokens, default=12_000, most=250_000)


async def _locate(stubs: Stubs, request: pb.AskRequest, cut: Cut | None) -> localization.Locations:
    """Search with the questions alone, so that the context does not depend on who answers."""
    code = cut.selected if cut else ""
    if cut and request.recipe == questions.RECIPE_COMPLETION:
        code = "\n".join(cut.before.split("\n")[-_LINES_AT_CURSOR:])
    earlier = [each.question for each in reversed(request.history)]
    query = shortened("\n".join([request.question, *earlier, code]), _QUERY_TOKENS)
    if request.context == questions.RETRIEVAL_NONE or not query:
        return localization.Locations()
    method = _METHODS.get(request.context, localization.LOCALIZATION_METHOD_LEXICAL)
    search = localization.LocalizeRequest(
        snapshot=request.snapshot, issue=query, method=method, top=_LOCATIONS
    )
    return (await stubs.localization.Localize(search)).locations


def _prompt(
    request: pb.AskRequest, cut: Cut | None, found: list[Excerpt], tokens: int
) -> tuple[list[Message], list[pb.Excerpt]]:
    """The code goes with the latest question, and the selection with the first."""
    shown = [pb.Excerpt(path=each.path, text=_LINE_NUMBER.sub("", each.text)) for each in found]
    recipe, task = enum_name(questions.Recipe, request.recipe), {}
    if cut and request.recipe == questions.RECIPE_COMPLETION:
        task = {
            "before": _within(cut.before, tokens // 2, -1),
            "after": _within(cut.after, tokens // 4, 1),
        }
        shown.append(pb.Excerpt(path=cut.path, text=task["before"] + task["after"]))
    elif cut:
        task = {"selected": _numbered(cut.selected, request.selection.start_line)}
        shown.append(pb.Excerpt(path=cut.path, text=cut.selected))
    first, *later = [*(each.question for each in request.history), request.question]
    opening = _PROMPTS.message("user", "recipes", recipe=recipe, cut=cut, question=first, **task)
    messages = [opening]
    for exchange, question in zip(request.history, later, strict=True):
        messages += [Message("assistant", exchange.answer), Message("user", question)]
    last = _PROMPTS.message("user", "found", excerpts=found, question=messages[-1].text)
    system = [_PROMPTS.message("system", "answering", recipe=recipe)] if shown else []
    return [*system, *messages[:-1], last], shown


def _within(text: str, tokens: int, direction: int) -> str:
    """Keep as much of a text's start, or with -1 its end, as fits."""
    size = max(1, len(text) * tokens // estimate_tokens(text))
    return text[:size] if direction > 0 else text[-size:]


def _numbered(text: str, first: int) -> str:
    return "".join(f"{n}: {line}" for n, line in enumerate(split_lines(text), first))


def _citations(answer: str, paths: list[str]) -> list[questions.Selection]:
    found: dict[tuple[str, int, int], int] = {}
    for path in paths:
        for named in re.finditer(rf"(?<![\w/.-]){re.escape(path)}(?=:)", answer):
            if lines := _CITATION.match(answer, named.end()):
                found.setdefault((path, int(lines[1]), int(lines[2] or lines[1])), named.start())
    return [
        questions.Selection(path=path, start_line=first, end_line=last)
        for path, first, last in sorted(found, key=found.__getitem__)
    ]
