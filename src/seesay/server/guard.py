"""What every request passes before its body is read: its host and origin, its key, a place in the queue, its size."""

import asyncio
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress

from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seesay.progress import note
from seesay.server.access import Access, host_name
from seesay.server.answers import CHAT, error_answer, refusal
from seesay.server.queue import Queue

MOST_BYTES = 250_000_000
_SILENT_SECONDS = 30.0
_MOST_COMMAS = 100_000
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access, queue: Queue) -> None:
        self._app, self._access, self._queue = app, access, queue

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path, request = scope["path"], Request(scope)
        body = _Body(receive, is_json=path.startswith(CHAT))
        if body.is_json:  # Ollama reads JSON under any label, and its own examples give none.
            MutableHeaders(scope=scope)["Content-Type"] = "application/json"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if message["status"] >= 400 and "expect" not in request.headers:
                    await body.discard()
            await send(message)

        try:
            self._admit(request)
            body.check_size(size := int(request.headers.get("content-length", 0)))
            with self._queue.place() if request.method == "POST" else nullcontext(body.hold) as hold:
                body.hold = hold
                hold(size)
                await self._app(scope, body.receive, send_with_headers)
            return
        except HTTPException as error:
            answer = await refusal(request, error)
        except Exception as error:  # Its message might quote a caption, so only its kind and place are logged.
            note(f"seesay: {type(error).__name__} in\n{''.join(traceback.format_tb(error.__traceback__, -5))}")
            answer = error_answer(path, 500, "Seesay failed on this request. Its terminal shows where.")
        await answer(scope, receive, send_with_headers)

    def _admit(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._access.allows_host(host):
            name = host_name(f"//{host}") or "NAME"
            raise HTTPException(403, f"This host is not allowed. If it is yours, start Seesay with --allow-host {name}")
        if origin is not None and not self._access.allows_origin(origin, host):
            raise HTTPException(403, "Pages from this origin are not allowed. --allow-host allows a host's pages.")
        is_public = request.method in ("GET", "HEAD") and not request.scope["path"].startswith(CHAT)
        if not is_public and not self._access.accepts(request.headers.get("authorization", "")):
            message = "The API key is missing or wrong. Send it in the header Authorization: Bearer KEY"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


class _Body:
    """A request's body, refused as soon as it grows too large or falls silent."""

    def __init__(self, receive: Receive, is_json: bool) -> None:
        self.is_json = is_json
        self.hold: Callable[[int], None] = lambda size: None
        """Claims room in the queue."""
        self._receive, self._size, self._commas, self._has_more = receive, 0, 0, True

    async def receive(self) -> Message:
        message = await self._next()
        self.hold(self._size)  # A body that comes in chunks declares no size.
        self._commas += message.get("body", b"").count(b",") if self.is_json else 0
        if self._commas > _MOST_COMMAS:  # Each value takes far more memory than its letters, and blocks other clients.
            raise HTTPException(413, f"The body has more than {_MOST_COMMAS:,} values. Send pictures in base64.")
        return message

    async def discard(self) -> None:
        """Clients such as urllib read no answer until all is sent, and would see only a broken connection."""
        with suppress(HTTPException):
            while self._has_more:
                await self._next()

    async def _next(self) -> Message:
        try:
            async with asyncio.timeout(_SILENT_SECONDS if self._has_more else None):
                message = await self._receive()
        except TimeoutError:
            self._has_more = False
            raise HTTPException(408, f"The upload stalled for {_SILENT_SECONDS:g} seconds.") from None
        self._size += len(message.get("body", b""))
        self._has_more = message.get("more_body", False)
        self.check_size(self._size)
        return message

    def check_size(self, size: int) -> None:
        if size > MOST_BYTES:
            self._has_more = False
            raise HTTPException(413, f"The upload is larger than the limit of {MOST_BYTES / 1e6:g} MB.")
