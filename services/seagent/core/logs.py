"""Structured logs on stderr, and the ids that follow an instance from service to service."""

import sys
from collections.abc import Mapping
from urllib.parse import quote, unquote

import structlog
from structlog.typing import Processor

_HEADERS = {"run_id": "seagent-run-id", "instance_id": "seagent-instance-id"}


def configure_logging(level: str, style: str = "text") -> None:
    render: list[Processor] = (
        [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
        if style == "json"
        # The rich formatter would print local variables, and with them secrets.
        else [
            structlog.dev.ConsoleRenderer(
                colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
            )
        ]
    )
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            *render,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up on each call, because a progress bar replaces sys.stderr while it shows.
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )


def context_headers() -> list[tuple[str, str]]:
    """Return the ids bound in this task, as gRPC metadata."""
    bound = structlog.contextvars.get_contextvars()
    return [(header, quote(bound[name])) for name, header in _HEADERS.items() if name in bound]


def bind_headers(sent: Mapping[str, str]) -> None:
    """Bind the ids that a caller sent, for this task's logs and its own calls."""
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(
        **{name: unquote(sent[header]) for name, header in _HEADERS.items() if header in sent}
    )
