"""Whether the service is alive, whether it is ready, and its figures for Prometheus."""

from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field

from passerby.api.guard import VIEWER, TheService, guarded_router
from passerby.api.problems import problem
from passerby.bus.interface import BusError
from passerby.events.log import latest_cursor
from passerby.hub.service import Service
from passerby.records import CameraState

NEEDED = ("ingest", "index", "cameras", "expiry")  # the tasks without which it is not ready

open_router = APIRouter(tags=["health"])
router = guarded_router("health", prefix="")


class Alive(BaseModel):
    status: str = "ok"


class Ready(Alive):
    models: dict[str, str]
    device: str
    waiting: int = Field(description="Reports on the bus.")
    workers: dict[str, str] = Field(description="Each remote worker's state.")
    faults: dict[str, str] = Field(description="Background tasks that are failing, such as MQTT.")


@open_router.get("/healthz")
async def alive() -> Alive:
    """Liveness. It needs no key."""
    return Alive()


@router.get("/readyz", openapi_extra=VIEWER, response_model=Ready)
def ready(service: TheService) -> Ready | Response:
    """Readiness: 503 while reports cannot be taken, stored or indexed."""
    faults = dict(service.faults)
    if needed := [f"{name}: {faults[name]}" for name in NEEDED if name in faults]:
        return problem(503, "; ".join(needed))
    health, networks = service.bus.health(), service.networks
    return Ready(
        models=networks.names,
        device=networks.device,
        waiting=health.waiting,
        workers=dict(health.workers),
        faults=faults,
    )


@router.get("/metrics", openapi_extra=VIEWER, response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


def _family(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"passerby_{name}", meaning, labels=[label] if label else [])
    for which, value in values.items():
        family.add_metric([which] if label else [], value)
    return family


class Figures(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        cameras = {
            id: status for id, status in service.cameras.statuses().items() if status.state is not CameraState.PAUSED
        }
        yield _family(
            "camera_up", "1 while it is live", "camera", {id: s.state is CameraState.LIVE for id, s in cameras.items()}
        )
        for name, meaning, field in (
            ("camera_frames_per_second", "Frames that arrive", "rate_hz"),
            ("camera_lag_seconds", "From capture to tracklets", "lag_s"),
            ("camera_clock_skew_seconds", "Its worker's clock minus the server's", "skew_s"),
            ("camera_shed_total", "Detection steps dropped for lack of time", "shed"),
            ("camera_lost_total", "Reports that never reached the gallery", "lost"),
            ("camera_reconnects_total", "Times that its stream broke", "reconnects"),
        ):
            yield _family(name, meaning, "camera", {id: getattr(status, field) for id, status in cameras.items()})
        yield _family("task_failing", "1 while a background task fails", "task", dict.fromkeys(dict(service.faults), 1))
        failing = {str(row.id): float(bool(row.last_error)) for row in service.webhooks.all()}
        yield _family("webhook_failing", "1 while its receiver does not take events", "webhook", failing)
        with service.database.reading() as db:
            events = latest_cursor(db)
        single = [
            ("reports_total", "Tracklet reports taken", service.intake.reports),
            ("last_event_cursor", "Of the latest event", events),
            ("enrolled_people", "With at least one example", len(service.hub.calibrated.roster.examples)),
            ("gallery_bytes", "On disk", service.database.used_bytes()),
            ("gallery_budget_bytes", "Past this, sightings expire early", 1e9 * service.settings.disk_budget_gb),
        ]
        with suppress(BusError):
            health = service.bus.health()
            single += [
                ("bus_waiting", "Reports not yet taken", health.waiting),
                ("bus_dead_letters", "Reports refused", health.dead_letters),
            ]
        for name, meaning, value in single:
            yield _family(name, meaning, "", {"": value})
