"""The values that many routes take or give: ids, times and pages."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query
from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field

from passerby.errors import PasserbyError
from passerby.gallery.sightings import Filter

MAX_ID = 2**53


def _plus_restored(value: Any) -> Any:
    """A + that was typed into a URL arrives as a space."""
    return re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", value.strip()) if isinstance(value, str) else value


def _plausible(time: datetime) -> datetime:
    if not 1970 <= time.year < 2200:
        raise ValueError("must be between 1970 and 2199")
    return time


Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Text = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[!-~]+$")]
Time = Annotated[AwareDatetime, BeforeValidator(_plus_restored), AfterValidator(_plausible)]
Limit = Annotated[int, Query(ge=1, le=500)]
Cursor = Annotated[int | None, Query(ge=0, le=MAX_ID, description="The `next_cursor` of the page before.")]


def utc(time_s: float) -> datetime:
    return datetime.fromtimestamp(time_s, UTC)


def filter_of(cameras: Sequence[str], since: datetime | None, until: datetime | None) -> Filter:
    if since and until and since > until:
        raise PasserbyError("`since` is after `until`")
    return Filter(cameras, since.timestamp() if since else -float("inf"), until.timestamp() if until else float("inf"))


class Page[T](BaseModel):
    items: list[T]
    next_cursor: int | None = Field(None, description="Null on the last page.")


def page[R, T](rows: Sequence[R], limit: int, cursor_of: Callable[[R], int], show: Callable[[R], T]) -> Page[T]:
    """From up to `limit` + 1 rows."""
    return Page(
        items=[show(row) for row in rows[:limit]], next_cursor=cursor_of(rows[limit - 1]) if rows[limit:] else None
    )
