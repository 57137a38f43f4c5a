"""Keys, the console's sessions, and the audit log."""

from datetime import datetime
from typing import Any

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import select

from passerby.api.fields import MAX_ID, Cursor, Limit, Page, Text, Time, page, utc
from passerby.api.guard import ADMIN, COOKIE, VIEWER, Caller, TheService, csrf_token, guarded_router
from passerby.config import Label, Strict
from passerby.gallery.access import SESSION_S, Role
from passerby.gallery.schema import audit, keys

router = guarded_router("access")


class KeyRequest(Strict):
    name: Label = Field(examples=["VMS integration"])
    role: Role


class Key(KeyRequest):
    id: str
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyRequest):
    id: str
    key: str = Field(description="It is never shown again.")


class Session(KeyRequest):
    csrf_token: str | None = Field(description="A signed-in browser sends it as X-CSRF-Token on all but GET.")


class AuditEntry(BaseModel):
    id: int
    time: datetime
    key_id: str
    action: str = Field(examples=["enrol", "search", "view", "confirm", "export", "erase"])
    subjects: dict[str, Any] = Field(examples=[{"person_id": 17}])


@router.get("/keys", openapi_extra=ADMIN)
def list_keys(service: TheService) -> Page[Key]:
    with service.database.reading() as db:
        rows = db.execute(select(keys).order_by(keys.c.created_s)).all()
    return Page(
        items=[
            Key(
                id=r.id,
                name=r.name,
                role=r.role,
                created_at=utc(r.created_s),
                revoked_at=r.revoked_s and utc(r.revoked_s),
            )
            for r in rows
        ]
    )


@router.post("/keys", status_code=201, openapi_extra=ADMIN)
def add_key(service: TheService, key: Caller, request: KeyRequest) -> NewKey:
    made, secret = service.access.create(request.name, request.role)
    service.access.note(key, "add_key", key_id=made.id, role=made.role)
    return NewKey(**vars(made), key=secret)


@router.delete("/keys/{key_id}", status_code=204, openapi_extra=ADMIN)
def revoke_key(service: TheService, key: Caller, key_id: Text) -> None:
    """Its sessions and streams end too."""
    service.access.revoke(key_id)
    service.access.note(key, "revoke_key", key_id=key_id)


@router.get("/audit", openapi_extra=ADMIN)
def list_audit(
    service: TheService,
    key_id: Text | None = None,
    action: Text | None = None,
    since: Time | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[AuditEntry]:
    """The newest first."""
    where = [audit.c.id < (cursor or MAX_ID), audit.c.time_s >= (since.timestamp() if since else 0)]
    where += [column == value for column, value in ((audit.c.key_id, key_id), (audit.c.action, action)) if value]
    with service.database.reading() as db:
        rows = db.execute(select(audit).where(*where).order_by(audit.c.id.desc()).limit(limit + 1)).all()
    return page(rows, limit, lambda row: row.id, lambda row: AuditEntry(**row._mapping, time=utc(row.time_s)))


@router.post("/session", openapi_extra=VIEWER)
def sign_in(service: TheService, key: Caller, request: Request, response: Response) -> Session:
    """Trade a key for a cookie that scripts cannot read, so that a browser need not keep the key."""
    if "authorization" not in request.headers:
        raise HTTPException(403, "a session cannot be renewed without its key")
    token, secure = (
        service.access.sign_in(key),
        request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https",
    )
    response.set_cookie(COOKIE, token, SESSION_S, secure=secure, httponly=True, samesite="strict")
    service.access.note(key, "sign_in")
    return Session(name=key.name, role=key.role, csrf_token=csrf_token(token))


@router.get("/session", openapi_extra=VIEWER)
def get_session(key: Caller, request: Request) -> Session:
    token = request.cookies.get(COOKIE)
    return Session(name=key.name, role=key.role, csrf_token=token and csrf_token(token))


@router.delete("/session", status_code=204, openapi_extra=VIEWER)
def sign_out(service: TheService, request: Request, response: Response) -> None:
    service.access.sign_out(request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
