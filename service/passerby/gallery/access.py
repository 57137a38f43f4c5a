"""Who may use the service, and the record of what they did. Keys and sessions are stored only as digests."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import SecretStr
from sqlalchemy import ColumnElement, delete, insert, select, update

from passerby.errors import ConflictError, NotFoundError
from passerby.gallery.database import Database
from passerby.gallery.schema import audit, keys, sessions

SESSION_S = 12 * 3600
REPEAT_S = 300.0  # looking at the same thing again within this long is one entry


class Role(StrEnum):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"

    def covers(self, other: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    role: Role


CONFIGURED = Key("configured", "PASSERBY_API_KEY", Role.ADMIN)


def digest(secret: str) -> str:
    """Our secrets are 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Access:
    def __init__(self, database: Database, configured: SecretStr | None) -> None:
        self._database = database
        self._configured = digest(configured.get_secret_value()) if configured else ""
        self._noted_s: dict[str, float] = {}
        with database.writing() as db:  # the configured key may be another by now
            db.execute(delete(sessions).where(sessions.c.key_id == CONFIGURED.id))

    def _live(self, where: ColumnElement[bool]) -> list[Key]:
        with self._database.reading() as db:
            return [
                Key(row.id, row.name, Role(row.role))
                for row in db.execute(select(keys).where(where, keys.c.revoked_s.is_(None)))
            ]

    def has_admin(self) -> bool:
        return bool(self._configured or self._live(keys.c.role == Role.ADMIN))

    def by_secret(self, secret: str) -> Key | None:
        if hmac.compare_digest(digest(secret), self._configured):
            return CONFIGURED
        return next(iter(self._live(keys.c.digest == digest(secret))), None)

    def by_session(self, token: str) -> Key | None:
        with self._database.reading() as db:
            key_id = db.scalar(
                select(sessions.c.key_id).where(sessions.c.digest == digest(token), sessions.c.expires_s > time.time())
            )
        return CONFIGURED if key_id == CONFIGURED.id else next(iter(self._live(keys.c.id == key_id)), None)

    def create(self, name: str, role: Role) -> tuple[Key, str]:
        key, secret = Key(secrets.token_hex(6), name, role), "pb_" + secrets.token_urlsafe(32)
        with self._database.writing() as db:
            db.execute(insert(keys).values(**vars(key), digest=digest(secret), created_s=time.time()))
        return key, secret

    def revoke(self, key_id: str) -> None:
        with self._database.writing() as db:
            if not self._live(keys.c.id == key_id):
                raise NotFoundError("no key in use has that id")
            if not self._configured and [key.id for key in self._live(keys.c.role == Role.ADMIN)] == [key_id]:
                raise ConflictError("that is the last admin key: make another first")
            db.execute(update(keys).where(keys.c.id == key_id).values(revoked_s=time.time()))

    def sign_in(self, key: Key) -> str:
        token = secrets.token_urlsafe(32)
        with self._database.writing() as db:
            db.execute(insert(sessions).values(digest=digest(token), key_id=key.id, expires_s=time.time() + SESSION_S))
        return token

    def sign_out(self, token: str) -> None:
        with self._database.writing() as db:
            db.execute(delete(sessions).where(sessions.c.digest == digest(token)))

    def note(self, key: Key, action: str, **subjects: Any) -> None:
        """Subjects are ids, and never names: the log outlives erasure."""
        now_s, entry = time.time(), repr((key.id, action, subjects))
        if action == "view" and now_s - self._noted_s.get(entry, 0) < REPEAT_S:
            return
        with self._database.writing() as db:
            given = {name: value for name, value in subjects.items() if value not in (None, [], ())}
            db.execute(insert(audit).values(time_s=now_s, key_id=key.id, action=action, subjects=given))
            if action == "view":
                self._noted_s[entry] = now_s
                if len(self._noted_s) > 10_000:
                    self._noted_s = {}
