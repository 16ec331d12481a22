"""Fills a package's templates, and fits text into them."""

import re

import jinja2

from seagent.llm import Message, Role

# Tokenizers split text at least this finely before they look anything up.
_PIECE = re.compile(r"[A-Za-z]+|[0-9]+|[!-/:-@\[-`{-~](?=\s)")


class Prompts:
    """The templates in a package's prompts/ folder. An undefined variable is an error."""

    def __init__(self, package: str) -> None:
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(package, "prompts"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )

    def message(self, role: Role, template: str, **values: object) -> Message:
        return Message(role, self._templates.get_template(f"{template}.j2").render(values))


def estimate_tokens(text: str) -> int:
    """Guess on the high side for code, so that no tokenizer has to be downloaded."""
    return len(text.encode()) * 2 // 7 + 1


def least_tokens(text: str) -> int:
    """Return a count that no tokenizer comes under."""
    return len(_PIECE.findall(text)) * 9 // 10


def shortened(text: str, tokens: int) -> str:
    """Cut overlong text in the middle, which is where pasted logs tend to be."""
    text = text.strip().replace("\r\n", "\n")
    if estimate_tokens(text) <= tokens:
        return text
    half = max(1, len(text) * tokens // estimate_tokens(text) // 2)
    return f"{text[:half]}\n[... the middle is left out ...]\n{text[-half:]}"
