"""Who may see the pages, and what a browser may do with them."""

import asyncio
import hmac
from urllib.parse import parse_qs

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.middleware.base import RequestResponseEndpoint

from seagent.core.hosts import is_loopback
from seagent.rpc.http import read_body
from seagent.web.pages import page

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}
_TIMEOUT_SECONDS = 60  # a call would wait much longer for a server to come back


def guard(app: FastAPI, token: str) -> None:
    # A host's ports share their cookies. So ours is not the token, and its name differs by token.
    digest = hmac.new(token.encode(), b"inspector", "sha256").hexdigest()
    name, cookie = f"seagent-{digest[:8]}", digest[8:]

    async def answer(request: Request, proceed: RequestResponseEndpoint) -> Response:
        if request.url.path == "/healthz":
            return PlainTextResponse("ok")
        is_signed_in = (
            not token
            or request.url.path.startswith("/static/")
            or _same(request.cookies.get(name, ""), cookie)
            or _same(request.headers.get("Authorization", ""), f"Bearer {token}")
        )
        # Another site can point its own name at this machine (DNS rebinding).
        if not (token or is_loopback(request.url.hostname or "")):
            return PlainTextResponse("use localhost, or set SEAGENT_TOKEN", 403)
        if not is_signed_in:
            return await sign_in(request)
        if request.method == "POST" and request.url.path != "/files":  # the form, in a second tab
            return _back_to_the_page(request)
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                return await proceed(request)
        except TimeoutError:
            return page(request, "error", 504, message="the Evaluation service does not answer")

    async def sign_in(request: Request) -> Response:
        """Show the form, or check its token and redirect to the page that was asked for."""
        form = await read_body(request, 10_000) if request.method == "POST" else None
        offered = parse_qs((form or b"").decode(errors="replace")).get("token", [""])[0].strip()
        if not _same(offered, token):
            return page(request, "sign_in", 401, is_wrong=bool(offered))
        response = _back_to_the_page(request)
        secure = request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(name, cookie, httponly=True, samesite="lax", secure=secure)
        return response

    @app.middleware("http")
    async def guarded(request: Request, proceed: RequestResponseEndpoint) -> Response:
        response = await answer(request, proceed)
        response.headers.update(_HEADERS)
        return response


def _back_to_the_page(request: Request) -> Response:
    here = "/" + request.url.path.lstrip("/\\")  # never //another.host
    return RedirectResponse(f"{here}?{request.url.query}".removesuffix("?"), 303)


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
