"""The event feed, by polling or as a stream, and the webhooks that push it."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from passerby.api.fields import MAX_ID, Id, Limit, Page
from passerby.api.guard import ADMIN, VIEWER, Caller, TheService, authenticate, guarded_router
from passerby.config import redact
from passerby.events import log, webhooks
from passerby.events.log import Event, EventType
from passerby.events.templates import Template
from passerby.hub.service import Service

POLL_S, KEEP_ALIVE_S = 0.25, 10.0

router = guarded_router("events")
Types = Annotated[list[EventType], Query(alias="type", default_factory=list, max_length=20)]
Place = Annotated[int | None, Query(ge=0, le=MAX_ID)]


class Feed(BaseModel):
    items: list[Event]
    next_cursor: int = Field(description="Pass it as `after`, or as `before` if you used that.")


class Webhook(BaseModel):
    id: int
    url: str = Field(description="Without its credentials or query.")
    types: list[EventType]
    template: Template
    cursor: int = Field(description="Of the last event that it took.")
    last_error: str | None


class NewWebhook(BaseModel):
    id: int
    secret: str = Field(description="For checking `webhook-signature`. It is never shown again.")


def _read(service: Service, cursor: int, limit: int, types: list[EventType], backwards: bool = False) -> list[Event]:
    with service.database.reading() as db:
        return log.read(db, cursor, limit, types, backwards)


@router.get("/events", openapi_extra=VIEWER)
def list_events(
    service: TheService, key: Caller, types: Types, after: Place = None, before: Place = None, limit: Limit = 100
) -> Feed:
    """The oldest first, from `after`; or, with `before`, the newest first."""
    cursor = (after or 0) if before is None else before
    found = _read(service, cursor, limit, types, before is not None)
    service.access.note(key, "view", list="events")
    return Feed(items=found, next_cursor=found[-1].cursor if found else cursor)


@router.get(
    "/events/stream",
    openapi_extra=VIEWER,
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
)
def stream_events(
    service: TheService,
    key: Caller,
    request: Request,
    types: Types,
    after: Place = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_ID)] = None,
) -> Response:
    """Server-sent events, each with its cursor as `id`. With no cursor given, it starts from now."""
    with service.database.reading() as db:
        start = next(cursor for cursor in (last_event_id, after, log.latest_cursor(db)) if cursor is not None)
    service.access.note(key, "view", list="events")

    async def messages() -> AsyncIterator[str]:
        cursor, spoke_s = start, time.monotonic()
        yield f"retry: 1000\nid: {cursor}\n\n"
        while not service.stopped.is_set():
            found = await run_in_threadpool(_read, service, cursor, 100, types)
            if found or time.monotonic() - spoke_s > KEEP_ALIVE_S:
                if not await run_in_threadpool(authenticate, request):  # the key was revoked
                    return
                yield "".join(f"id: {event.cursor}\ndata: {event.model_dump_json()}\n\n" for event in found) or ":\n\n"
                cursor, spoke_s = found[-1].cursor if found else cursor, time.monotonic()
            await asyncio.sleep(0 if found else POLL_S)

    return StreamingResponse(messages(), headers={"x-accel-buffering": "no"}, media_type="text/event-stream")


@router.get("/webhooks", openapi_extra=ADMIN)
def list_webhooks(service: TheService) -> Page[Webhook]:
    rows = service.webhooks.all()
    return Page(items=[Webhook(**{**row._mapping, **row.settings, "url": redact(row.settings["url"])}) for row in rows])


@router.post("/webhooks", status_code=201, openapi_extra=ADMIN)
def add_webhook(service: TheService, key: Caller, webhook: webhooks.Webhook) -> NewWebhook:
    """Each event from now on is posted, in order, until the receiver answers 2xx or the event expires."""
    id, secret = service.webhooks.add(webhook)
    service.access.note(key, "add_webhook", webhook_id=id)
    return NewWebhook(id=id, secret=secret)


@router.delete("/webhooks/{webhook_id}", status_code=204, openapi_extra=ADMIN)
def remove_webhook(service: TheService, key: Caller, webhook_id: Id) -> None:
    service.webhooks.remove(webhook_id)
    service.access.note(key, "remove_webhook", webhook_id=webhook_id)
