"""Every failure as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from passerby.bus.interface import BusError
from passerby.config import describe
from passerby.errors import (
    BusyError,
    ConflictError,
    NotFoundError,
    PasserbyError,
    SeveralPeopleError,
    StorageError,
    TooLargeError,
)

MEDIA_TYPE = "application/problem+json"
STATUSES = {
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    BusyError: 429,
    BusError: 503,
    StorageError: 507,
}


class Choice(BaseModel):
    choice: int
    box_xyxy: list[float]
    at_s: float | None = Field(None, description="In a clip: when the box was there.")


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(examples=["no camera has that id"])
    choices: list[Choice] | None = Field(None, description="When an upload shows several people.")


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": why, "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    for status, why in (
        ("4XX", "The request is refused; `detail` says why."),
        ("5XX", "The disk is full, or Redis is away."),
    )
}


def problem(status: int, detail: str, headers: Any = None, **more: Any) -> JSONResponse:
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail.encode(errors="replace").decode(), **more
    )
    return JSONResponse(body.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def _answer(_: Request, error: Exception) -> JSONResponse:
    match error:
        case SeveralPeopleError():
            return problem(422, str(error), type="urn:passerby:several-people", choices=error.choices)
        case PasserbyError():
            status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 422)
            return problem(status, str(error), {"Retry-After": "1"} if status in (429, 503) else None)
        case RequestValidationError():
            return problem(
                422, describe([{**found, "loc": found["loc"][1:] or found["loc"]} for found in error.errors()[:5]])
            )
        case HTTPException(__cause__=PasserbyError() | OSError() as cause):  # FastAPI wraps what reading a body raises
            return _answer(_, cause)
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case OSError():
            return problem(507, f"the data folder cannot be used: {error.strerror}")
    return problem(500, "an internal error; see the server's log")


def install(app: FastAPI) -> None:
    for kind in (PasserbyError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, _answer)
