"""Deliver events in order, at least once, signed as Standard Webhooks. A receiver that is down holds up only itself."""

import base64
import hmac
import logging
import secrets
import ssl
import threading
import time
from typing import TYPE_CHECKING, Any

from pydantic import Field, HttpUrl, SecretStr, field_validator
from sqlalchemy import Row, delete, insert, select, update

from passerby.config import Strict, redact
from passerby.errors import ConflictError, NotFoundError
from passerby.events import log as events
from passerby.events.log import Event, EventType
from passerby.events.templates import Template, render
from passerby.gallery.database import Database
from passerby.gallery.schema import webhooks

if TYPE_CHECKING:
    import httpx2

MAX_WEBHOOKS = 20
TIMEOUT_S = 10.0
POLL_S, FIRST_RETRY_S, LAST_RETRY_S = 0.2, 0.5, 30.0
SECRET_PREFIX = "whsec_"

log = logging.getLogger(__name__)


class Webhook(Strict):
    url: HttpUrl
    types: list[EventType] = Field([], max_length=20, description="The events to send; all, if empty.")
    template: Template = "json"
    authorization: SecretStr | None = Field(None, description="Sent as the Authorization header.", max_length=4096)
    ca_certificate: str | None = Field(None, description="PEM, for a receiver that signs its own.", max_length=20_000)

    @field_validator("authorization")
    @classmethod
    def _fits_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        if value and not (value.get_secret_value().isascii() and value.get_secret_value().isprintable()):
            raise ValueError("must be printable ASCII")
        return value

    @field_validator("ca_certificate")
    @classmethod
    def _is_a_certificate(cls, value: str | None) -> str | None:
        try:
            ssl.create_default_context(cadata=value or None)
        except ssl.SSLError, TypeError:
            raise ValueError("not a PEM certificate") from None
        return value


def signature(secret: str, id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    return "v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()


class Webhooks:
    def __init__(self, database: Database, stopped: threading.Event) -> None:
        self._database, self._stopped = database, stopped
        self._senders: dict[int, threading.Thread] = {}

    def all(self) -> list[Row[Any]]:
        with self._database.reading() as db:
            return list(db.execute(select(webhooks).order_by(webhooks.c.id)))

    def add(self, webhook: Webhook) -> tuple[int, str]:
        """Return its id and its secret. It gets the events from now on."""
        secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        authorization = webhook.authorization and webhook.authorization.get_secret_value()
        settings = webhook.model_dump(mode="json") | {"secret": secret, "authorization": authorization}
        with self._database.writing() as db:
            if len(self.all()) >= MAX_WEBHOOKS:
                raise ConflictError(f"a site has at most {MAX_WEBHOOKS} webhooks")
            values = insert(webhooks).values(settings=settings, cursor=events.latest_cursor(db))
            return db.execute(values.returning(webhooks.c.id)).scalar_one(), secret

    def remove(self, id: int) -> None:
        with self._database.writing() as db:
            if not db.execute(delete(webhooks).where(webhooks.c.id == id)).rowcount:
                raise NotFoundError("no webhook has that id")

    def tend(self) -> None:
        self._senders = {id: sender for id, sender in self._senders.items() if sender.is_alive()}
        for row in self.all():
            if row.id not in self._senders:
                self._senders[row.id] = threading.Thread(target=self._send, args=(row,), name="webhook", daemon=True)
                self._senders[row.id].start()

    def _send(self, row: Row[Any]) -> None:
        import httpx2  # slow to load, and most starts have no use for it

        settings, retry_s = row.settings, FIRST_RETRY_S
        trust = ssl.create_default_context(cadata=settings["ca_certificate"] or None)
        with httpx2.Client(timeout=TIMEOUT_S, verify=trust, trust_env=False) as client:
            while not self._stopped.is_set():
                with self._database.reading() as db:  # one at a time, so that nobody erased is sent from memory
                    if not (state := db.execute(select(webhooks).where(webhooks.c.id == row.id)).first()):
                        return
                    waiting = events.read(db, state.cursor, 1, settings["types"])
                if not waiting:
                    self._stopped.wait(POLL_S)
                    continue
                error = _post(client, settings, waiting[0])
                if error and error != state.last_error:
                    log.warning("webhook %d (%s): %s; it is retried", row.id, redact(settings["url"]), error)
                with self._database.writing() as db:
                    cursor = state.cursor if error else waiting[0].cursor
                    db.execute(update(webhooks).where(webhooks.c.id == row.id).values(cursor=cursor, last_error=error))
                self._stopped.wait(retry_s if error else 0)
                retry_s = min(2 * retry_s, LAST_RETRY_S) if error else FIRST_RETRY_S


def _post(client: httpx2.Client, settings: dict[str, Any], event: Event) -> str | None:
    import httpx2

    (content_type, body), now = render(settings["template"], event), int(time.time())
    headers = {"content-type": content_type, "webhook-id": event.id, "webhook-timestamp": str(now)}
    headers["webhook-signature"] = signature(settings["secret"], event.id, now, body)
    if settings["authorization"]:
        headers["authorization"] = settings["authorization"]
    try:
        with client.stream("POST", settings["url"], content=body, headers=headers) as reply:
            return None if reply.is_success else f"the receiver answered {reply.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return f"the receiver cannot be reached ({type(error).__name__})"
