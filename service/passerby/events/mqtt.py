"""Publish events to an MQTT broker, at least once, from where the last run left off."""

import threading
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from pydantic import SecretStr

from passerby.config import redact
from passerby.errors import PasserbyError
from passerby.events import log as events
from passerby.gallery.database import Database, fact, set_fact

CURSOR = "mqtt_cursor"
PORTS = {"mqtt": 1883, "mqtts": 8883}
TIMEOUT_S = 5.0


class MqttPublisher:
    def __init__(self, database: Database, url: SecretStr, stopped: threading.Event) -> None:
        self._database, self._stopped, self._shown = database, stopped, redact(url.get_secret_value())
        try:
            self._url = urlsplit(url.get_secret_value())
            self._port = self._url.port or PORTS[self._url.scheme]
        except KeyError, ValueError:
            raise PasserbyError("setting mqtt: not an mqtt:// or mqtts:// address") from None
        self._topic = unquote(self._url.path).strip("/") or "passerby"
        self._client: Client | None = None
        with database.writing() as db:
            self._cursor = fact(db, CURSOR, events.latest_cursor(db))
            set_fact(db, CURSOR, self._cursor)

    def publish(self) -> None:
        """Send all that waits. A failure drops the client, so that its own queue never holds an erased person."""
        try:
            self._client = self._client or self._connect()
            while not self._stopped.is_set():
                with self._database.reading() as db:
                    waiting = events.read(db, self._cursor, 20)
                if not self._client.is_connected():
                    raise ConnectionError
                if not waiting:
                    return
                self._send(self._client, [(f"{self._topic}/events/{e.type}", e.model_dump_json()) for e in waiting])
                with self._database.writing() as db:
                    set_fact(db, CURSOR, waiting[-1].cursor)
                self._cursor = waiting[-1].cursor
        except OSError, RuntimeError, ValueError:
            if self._client:
                self._client.disconnect()
                self._client.loop_stop()
            self._client = None
            raise PasserbyError(f"the broker at {self._shown} cannot be reached, or refused the credentials") from None

    def _connect(self) -> Client:
        client = self._client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        if self._url.username:
            client.username_pw_set(unquote(self._url.username), unquote(self._url.password or ""))
        if self._url.scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{self._topic}/available", "offline", 1, retain=True)
        client.connect(self._url.hostname or "", self._port, keepalive=15)
        client.loop_start()
        self._send(client, [(f"{self._topic}/available", "online")], retain=True)
        return client

    @staticmethod
    def _send(client: Client, messages: list[tuple[str, str]], retain: bool = False) -> None:
        for receipt in [client.publish(topic, payload, 1, retain) for topic, payload in messages]:
            receipt.wait_for_publish(TIMEOUT_S)
            if not receipt.is_published():
                raise TimeoutError
