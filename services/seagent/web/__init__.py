"""The web inspector: pages rendered from what Evaluation says. It changes nothing."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from grpc import StatusCode
from grpc.aio import AioRpcError
from starlette.exceptions import HTTPException

from seagent.core.errors import InvalidInputError, SeagentError, status_of
from seagent.core.hosts import host_and_port, is_loopback
from seagent.core.settings import Settings, revealed
from seagent.rpc.channels import Stubs, require_server
from seagent.rpc.http import serving_http
from seagent.web import comparisons, instances, listing, runs
from seagent.web.access import guard
from seagent.web.pages import page
from seagent.web.reader import Files, Reader

_STATUSES = {StatusCode.NOT_FOUND: 404, StatusCode.INVALID_ARGUMENT: 400}
_SECONDS_TO_ANSWER = 4


@asynccontextmanager
async def inspector(
    settings: Settings, stubs: Stubs, listen: str, results: Path | None = None
) -> AsyncIterator[str]:
    """Serve until the block ends. Yield the URL to open."""
    token = revealed(settings.token)
    if not (token or is_loopback(host_and_port(listen)[0])):
        raise InvalidInputError(f"to listen on {listen}, which is not loopback, set SEAGENT_TOKEN")
    app = FastAPI(openapi_url=None)
    check = partial(require_server, settings.caller, stubs.address, _SECONDS_TO_ANSWER)
    app.state.reader, app.state.files = Reader(stubs.evaluation, check), Files()
    path = app.state.files.open(results) if results else "/"
    for part in (listing, runs, instances, comparisons):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(packages=[(__name__, "static")]))
    for kind in (SeagentError, AioRpcError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    guard(app, token)
    async with serving_http(app, listen) as address:
        yield f"http://{address}{path}"


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 400, "{loc[1]}: {msg}".format_map(error.errors()[0])
    else:
        code, message = status_of(error)
        status = _STATUSES.get(code, 503)
    return page(request, "error", status, message=message)
