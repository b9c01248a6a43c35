"""Who may use the dashboard: the account that started it, and anyone who has been given its link.

Every account on a machine can reach localhost. So each request is traced to the process that made it.
"""

import secrets
from collections.abc import Iterator
from contextlib import suppress

import psutil
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

KEY = secrets.token_urlsafe(24)
"""What the link holds. It is new at each start, and is never stored."""

REFUSAL = (
    "This leakcore dashboard belongs to another account on this machine. "
    "To open it, use the link that was printed when it started."
)
_PARAMETER = "key"
_NO_DATA = ("/static/", "/deck/", "/outlines/")
"""The program's own scripts and outlines, which are the same for everyone."""


def link(port: int) -> str:
    """The address that opens the dashboard from any account on this machine."""
    return f"http://localhost:{port}/?{_PARAMETER}={KEY}"


class Door:
    """ASGI middleware in front of pages, uploads, downloads and the websocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._browser: psutil.Process | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app if scope["type"] == "lifespan" else await self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    async def _answer(self, request: HTTPConnection) -> ASGIApp:
        scope, is_page = request.scope, request.scope["type"] == "http"
        cookie = f"leakcore-{scope['server'][1]}"
        if is_page and _is_key(request.query_params.get(_PARAMETER)):
            # The key leaves the address bar, so that a link to a well does not pass it on.
            response = RedirectResponse(request.url.remove_query_params(_PARAMETER))
            response.set_cookie(cookie, KEY, httponly=True, samesite="strict")
            return response
        if (
            (is_page and scope["path"].startswith(_NO_DATA) and ".." not in scope["path"])
            or _is_key(request.cookies.get(cookie))
            or await run_in_threadpool(self._is_ours, scope["client"], scope["server"])
        ):
            return self.app
        return PlainTextResponse(REFUSAL, 403) if is_page else WebSocketClose()

    def _is_ours(self, client: tuple[str, int] | None, server: tuple[str, int]) -> bool:
        """Whether one of this account's processes holds the other end of the connection."""
        ends = tuple(client or ()), tuple(server)
        for process in self._own_processes():
            with suppress(psutil.Error):
                if any((each.laddr, each.raddr) == ends for each in process.net_connections("tcp")):
                    self._browser = process
                    return True
        return False

    def _own_processes(self) -> Iterator[psutil.Process]:
        """The last caller first, which is nearly always the next; then the newest."""
        account = psutil.Process().username()
        if self._browser and self._browser.is_running():
            yield self._browser
        for process in reversed(list(psutil.process_iter(["username"]))):
            if process.info["username"] == account:
                yield process


def _is_key(given: str | None) -> bool:
    return secrets.compare_digest((given or "").encode(), KEY.encode())
