"""Who may call the viewer. Whatever is saved here reaches agents, so every request passes these checks first."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"

_LOOPBACK_NAMES = (HOST, "localhost")
_READS = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Gate:
    """Middleware that admits a request only with this run's token, from this machine's own page."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app = app
        self.token = token
        # Browsers share cookies between ports, so two viewers need two names.
        self.cookie = f"kcpgit_{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not refusal and self._by_link(request):
                    headers.append("Set-Cookie", f"{self.cookie}={self.token}; HttpOnly; Path=/; SameSite=Strict")
            await send(message)

        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        if not _names_loopback(request.headers.get("host", "")):
            return _refuse(request, 403, f"The viewer answers only as {HOST} or localhost; use the printed address.")
        if self._by_bearer(request) or self._by_link(request):
            return None
        if not self._is_token(request.cookies.get(self.cookie, "")):
            return _refuse(request, 401, "The token is missing or wrong; open the address that `kcpgit web` printed.")
        if not _from_own_page(request):
            return _refuse(request, 403, "That call did not come from the viewer's page; send a Bearer token instead.")
        return None

    def _by_bearer(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self._is_token(token.strip())

    def _by_link(self, request: Request) -> bool:
        return request.method in _READS and self._is_token(request.query_params.get("token", ""))

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode("utf-8", "replace"), self.token.encode("utf-8"))


def _names_loopback(host: str) -> bool:
    """Any other name is DNS rebinding. Any port will do, since `ssh -L` and containers change it."""
    name, colon, port = host.lower().partition(":")
    return name in _LOOPBACK_NAMES and (not colon or port.isdecimal())


def _from_own_page(request: Request) -> bool:
    """SameSite is not enough: to a browser, a page on another port of this machine is the same site."""
    if origin := request.headers.get("origin"):
        return origin.lower() == f"http://{request.headers['host'].lower()}"
    if request.method not in _READS:
        return False
    if not _is_api(request):
        return True
    return request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")


def _is_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/api/")


def _refuse(request: Request, status: int, reason: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    if "text/html" in request.headers.get("accept", "") and not _is_api(request):
        return PlainTextResponse(reason, status, headers)
    return JSONResponse({"error": reason}, status, headers)
