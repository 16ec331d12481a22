"""The kinds of a model server's error, and how each is recognised.

Servers agree on neither statuses nor codes, so the words count too. docs/models.md says what each
kind means for retrying and for the score.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from seagent.core.errors import ModelUnusableError, NotReadyError, SeagentError, UnavailableError
from seagent.v1.usage_pb2 import Usage


class RejectedError(NotReadyError):
    """The server does not take this request as it is."""


class ContextOverflowError(RejectedError):
    """The input does not fit the model's context."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()  # of a reply to a prompt that the server cut


class ToolsRefusedError(RejectedError):
    """The model takes no tools over this API."""


class BadGenerationError(RejectedError):
    """The server could not parse what the model wrote."""


class OutputLimitError(RejectedError):
    """The reply was cut off, and the server withholds it."""


class FilteredError(RejectedError):
    """The provider's content filter stopped the request."""


class Complaint(Exception):
    """An error object from a server, before it is told apart. It may have come inside a 200."""

    def __init__(self, body: Any, status: int = 200) -> None:
        error = body[0] if isinstance(body, list) and body else body  # Gemini sends a list
        if isinstance(error, dict) and isinstance(error.get("error"), dict):
            error = error["error"]
        fields = error if isinstance(error, dict) else {"message": error}
        code, kind, more = fields.get("code"), fields.get("type"), fields.get("metadata")
        # Other fields quote the model or the prompt, and would mislead the rules below.
        said = next(
            (fields[name] for name in ("message", "detail", "error") if name in fields), error
        )
        upstream = more.get("raw") if isinstance(more, dict) else None  # OpenRouter's provider
        self.text = " ".join(filter(None, [f"{said or ''}"[:1000], f"{upstream or ''}"[:1000]]))
        if label := code if isinstance(code, str) else kind:
            self.text += f" ({label!s:.100})"
        if "PerMinute" in str(fields.get("details")):  # only there does Gemini name the quota
            self.text += " The limit is per minute."
        if status < 400:
            is_status = re.fullmatch("[45][0-9][0-9]", str(code))
            status = int(str(code)) if is_status else _STATUS_OF_TYPE.get(str(kind), 500)
        self.status = status


_STATUS_OF_TYPE = {"invalid_request_error": 400, "authentication_error": 401, "billing_error": 402}
_KEY_REFUSED = "{url} refused the key (HTTP {status}). Check {key_setting}."  # it may quote the key
_RATE = (
    r"per.?(min|day)|please wait|(try again|retry) (in|after)|retryDelay|too many requests|throttl"
)
_INPUT = r"\b(prompt|input|messages?|request|conversation|context)"
_TOOLS = r"\b(tools?|tool.(use|call\w*|choice)|function.call\w*)\b"
_UNSUPPORTED = r"(not|n't) (\w+ )?(support|enabled|allowed|available|permitted)|unsupported|unknown"


@dataclass(frozen=True)
class _Rule:
    """It holds for one of its statuses, or else for its words at a status in `at`."""

    kind: type[SeagentError]
    wording: str
    statuses: Container[int] = ()
    words: str = "(?!)"
    unless: str = "(?!)"
    at: Container[int] = range(1000)

    def holds(self, complaint: Complaint) -> bool:
        said, excepted = (
            re.search(p, complaint.text, re.I | re.S) for p in (self.words, self.unless)
        )
        is_said = complaint.status in self.at and bool(said and not excepted)
        return complaint.status in self.statuses or is_said


# The first that holds decides.
_RULES = (
    _Rule(
        BadGenerationError,
        "{url} could not read what {model} wrote: {said}",
        words=r"tool_use_failed|output_parse_failed|json_validate_failed|malformed.function.call"
        r"|(failed to parse|error parsing) (tool call|input at|the tool)",
    ),
    _Rule(
        ModelUnusableError,
        "the account at {url} is out of credit. Add some, and resume. It said: {said}",
        statuses=[402],
        words=r"insufficient.(quota|credit|balance|fund)|(credit|balance).{0,20}too low"
        r"|(out of|no|all available|not have enough) credits?\b|billing.(hard.limit|not.active)"
        r"|(spend(ing)?|specified.{0,20}usage) (limit|cap)|key limit exceeded|budget.{0,10}exceeded"
        r"|exceeded your current quota",
        unless=_RATE,  # Gemini words a limit for one minute as OpenAI words an empty account
    ),
    _Rule(
        ModelUnusableError,
        _KEY_REFUSED,
        statuses=[401],
        words=r"api.key.(not valid|invalid|expired)|(invalid|incorrect).api.key",
    ),
    _Rule(
        ContextOverflowError,
        "the input does not fit the context of {model}: {said}",
        statuses=[413],
        # The first may be about the account's tokens a minute, but waiting cannot help.
        words=r"request too large|context.(length|size|window|limit)",
    ),
    _Rule(
        ContextOverflowError,
        "the input does not fit the context of {model}: {said}",
        words=r"too many (input )?tokens|token limit|input token count"
        rf"|{_INPUT}.{{0,40}}(?<!took )(?<!taking )too (long|large)|reduce the length of"
        r"|max(imum)? (allowed )?(prompt|input|model|sequence).(length|len|tokens)"
        rf"|{_INPUT}.(token count|tokens|length).{{0,60}}(exceed|should be|must be)"
        r"|prompt exceeds|more than max tokens|max_new_tokens. must be",
        unless=rf"{_RATE}|rate.?limit",
        at={*range(400, 503)} - {408, 429},  # at the others, such words are about time or rates
    ),
    _Rule(
        FilteredError,
        "{url} filtered the request for {model}: {said}",
        words=r"content.filter|policy_violation|invalid_prompt|(cyber|bio)_policy|was flagged",
    ),
    _Rule(
        OutputLimitError, "the reply of {model} was cut: {said}", words="output limit was reached"
    ),
    _Rule(
        ToolsRefusedError,
        "{url} refused tools for {model}: {said}",
        words=rf"{_TOOLS}.{{0,100}}({_UNSUPPORTED})|({_UNSUPPORTED}|unrecognized).{{0,40}}{_TOOLS}"
        r"|no endpoints.{0,30}tool|--jinja|--enable-auto-tool-choice",
        unless=r"messages[.\[]\d",  # that is about the history
    ),
    _Rule(
        ModelUnusableError,
        "{url} does not serve {model} over this API. Choose another with --api. It said: {said}",
        words=r"only.{0,20}(v1/)?responses|not a chat model|not supported in the v1/",
    ),
    _Rule(
        ModelUnusableError,
        "{url} has no model {model!r}. Check the name, --api and {url_setting}. ({said})",
        statuses=[404],
        words="model_not_found|invalid model|not a valid model",
    ),
    _Rule(
        NotReadyError,
        "a firewall before {url} refused the request (HTTP 403)",  # most likely for its content
        words="<html|<!doctype",
        at=[403],
    ),
    _Rule(ModelUnusableError, _KEY_REFUSED, statuses=[403]),
    _Rule(
        UnavailableError,
        "the model server at {url} failed with {status}: {said}",
        statuses={408, 409, 429, *range(500, 1000)},
    ),
)
_OTHERWISE = _Rule(RejectedError, "{url} refused the request for {model}: {said}")


def error_for(complaint: Complaint, **names: str) -> SeagentError:
    """`names` fill the wordings above. `said` is the complaint's text, without the key."""
    rule = next((rule for rule in _RULES if rule.holds(complaint)), _OTHERWISE)
    return rule.kind(rule.wording.format(status=complaint.status, **names))
