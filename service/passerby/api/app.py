"""The HTTP application: the API, its specification and the console."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from passerby.api import problems
from passerby.api.guard import VIEWER, Buckets, guarded_router
from passerby.api.routes import access, cameras, enrol, events, health, people, query, site, tracklets
from passerby.hub.service import Service

CONSOLE = Path(__file__).parents[1] / "console"
POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"cache-control", b"no-store"),  # no biometric data stays in a browser's or a proxy's cache
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]
DESCRIPTION = (
    "Enrol people, ask who someone is, and follow them across cameras. `x-role` is the least role a route takes."
)


class _SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *HEADERS]
            await send(message)

        await self._app(scope, receive, send_with_headers)


def specification(app: FastAPI) -> dict[str, Any]:
    spec = get_openapi(title="Passerby", version=version("passerby"), description=DESCRIPTION, routes=app.routes)
    problem = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    spec["components"]["schemas"] |= problem.pop("$defs") | {"Problem": problem}
    spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return spec


def create_app() -> FastAPI:
    """Its routes work once `attach` has given it a service."""
    app = FastAPI(
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
        # A host's OpenTelemetry agent would be given each query string, and the names in it.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(_SafeHeaders)
    problems.install(app)
    described = guarded_router("health", prefix="")

    @described.get("/openapi.json", openapi_extra=VIEWER)
    def openapi(request: Request) -> dict[str, Any]:
        return specification(request.app)

    for module in (enrol, query, people, tracklets, cameras, site, events, access, health):
        app.include_router(module.router)
    app.include_router(health.open_router)
    app.include_router(described)
    app.add_route("/", lambda _: FileResponse(CONSOLE / "index.html"), include_in_schema=False)
    app.add_route("/docs", lambda _: RedirectResponse("/#/api"), include_in_schema=False)
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it registered as plain text
    app.mount("/console", StaticFiles(directory=CONSOLE))
    return app


def attach(app: FastAPI, service: Service) -> FastAPI:
    app.state.service, app.state.buckets, app.state.registry = service, Buckets(), CollectorRegistry()
    app.state.registry.register(health.Figures(service))
    ProcessCollector(registry=app.state.registry)
    app.state.latency = Histogram(
        "passerby_request_seconds", "Of requests that succeed", ["route"], registry=app.state.registry
    )
    return app
