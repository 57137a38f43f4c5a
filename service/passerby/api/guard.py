"""What every request passes before its body is read: a key, its role, its rate, and a limit on size."""

import hmac
import time
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.types import Message

from passerby.api.problems import RESPONSES
from passerby.errors import BusyError, TooLargeError
from passerby.gallery.access import Key, Role, digest
from passerby.hub.service import Service

COOKIE, CSRF_HEADER = "passerby_session", "x-csrf-token"
JSON_BYTES = 100_000
BURST_S = 5.0  # a key may spend this many seconds of its rate at once
WRONG_KEYS_PER_S = 10.0  # from one address


class Buckets:
    def __init__(self) -> None:
        self._full_s: dict[str, float] = {}  # when each bucket will be full again

    def spend(self, name: str, per_s: float) -> None:
        now_s = time.monotonic()
        full_s = max(self._full_s.get(name, 0), now_s)
        if full_s - now_s > BURST_S:
            raise BusyError(f"more than {per_s:g} requests a second")
        if len(self._full_s) > 10_000:
            self._full_s = {other: at_s for other, at_s in self._full_s.items() if at_s > now_s}
        self._full_s[name] = full_s + 1 / per_s


def csrf_token(session: str) -> str:
    return digest("csrf " + session)


def authenticate(request: Request) -> Key | None:
    access = request.app.state.service.access
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme:
        return (
            access.by_secret(secret.strip().encode("latin-1").decode(errors="replace"))
            if scheme.lower() == "bearer"
            else None
        )
    if not (session := request.cookies.get(COOKIE)) or not (key := access.by_session(session)):
        return None
    if request.method != "GET" and not hmac.compare_digest(
        request.headers.get(CSRF_HEADER, "").encode(), csrf_token(session).encode()
    ):
        raise HTTPException(403, "a signed-in browser must send its X-CSRF-Token")
    return key


def _limited(request: Request, max_bytes: int) -> Request:
    refusal, received = TooLargeError(f"this request may have at most {max_bytes / 1e6:g} MB"), 0
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise refusal

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise refusal
        return message

    return Request(request.scope, receive)


def needs(role: Role, max_bytes: int = JSON_BYTES) -> dict[str, Any]:
    """A route's `openapi_extra`, which the guard enforces. With none, a route is an admin's."""
    return {"x-role": role.value, "x-max-bytes": max_bytes, "security": [{"key": []}]}


VIEWER, OPERATOR, ADMIN = map(needs, Role)


class Guarded(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, rules = super().get_route_handler(), self.openapi_extra or ADMIN

        async def guarded(request: Request) -> Response:
            buckets, settings = request.app.state.buckets, request.app.state.service.settings
            if not (key := await run_in_threadpool(authenticate, request)):
                if "authorization" in request.headers:
                    buckets.spend(f"from {request.client and request.client.host}", WRONG_KEYS_PER_S)
                raise HTTPException(
                    401, "send a valid key as `Authorization: Bearer KEY`", {"WWW-Authenticate": "Bearer"}
                )
            if not key.role.covers(Role(rules["x-role"])):
                raise HTTPException(403, f"this needs the {rules['x-role']} role, and that key's is {key.role}")
            buckets.spend(key.id, settings.requests_per_s)
            request.state.key, started_s = key, time.perf_counter()
            response = await handle(_limited(request, rules["x-max-bytes"]))
            request.app.state.latency.labels(self.name).observe(time.perf_counter() - started_s)
            return response

        return guarded


def guarded_router(tag: str, prefix: str = "/v1") -> APIRouter:
    return APIRouter(prefix=prefix, tags=[tag], route_class=Guarded, responses=RESPONSES)


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _key(request: Request) -> Key:
    return request.state.key


TheService = Annotated[Service, Depends(_service)]
Caller = Annotated[Key, Depends(_key)]
