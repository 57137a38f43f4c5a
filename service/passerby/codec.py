"""A tracklet as bytes, for the bus and for the store."""

from typing import Annotated, Literal

import msgpack
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from passerby.errors import PasserbyError
from passerby.records import Floats, Gait, NoGait, Signature, Tracklet, Walk

VECTOR = "<f2"  # half precision moves a cosine by less than 0.001
TIME, PLACE = "<f8", "<f4"


class _Packed(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    version: Literal[1]
    id: Annotated[str, Field(min_length=1, max_length=64)]
    camera: Annotated[str, Field(max_length=64)]
    changes: Annotated[str, Field(max_length=64)]
    follows: str | None
    ended: bool
    times_s: Annotated[bytes, Field(min_length=1)]
    boxes_xyxy: bytes
    encoders: str
    appearance: Annotated[bytes, Field(min_length=1)]
    views: bytes
    clean_crops: Annotated[int, Field(ge=0, lt=2**31)]
    gait: tuple[bytes, Annotated[float, Field(gt=0, le=1)]] | NoGait
    walk: tuple[bytes, bytes] | None
    crops: tuple[bytes, ...]


def to_bytes(array: Floats, kind: str = VECTOR) -> bytes:
    return np.asarray(array, kind).tobytes()


def _array(data: bytes, kind: str, *shape: int) -> Floats:
    array = np.frombuffer(data, kind).astype(TIME if kind == TIME else PLACE).reshape(shape or -1)
    if not np.isfinite(array).all():
        raise ValueError
    return array


def pack(tracklet: Tracklet) -> bytes:
    signature, gait, walk = tracklet.signature, tracklet.signature.gait, tracklet.walk
    packed = _Packed(
        version=1,
        id=tracklet.id,
        camera=tracklet.camera,
        changes=tracklet.changes,
        follows=tracklet.follows,
        ended=tracklet.ended,
        times_s=to_bytes(tracklet.times_s, TIME),
        boxes_xyxy=to_bytes(tracklet.boxes_xyxy, PLACE),
        encoders=signature.encoders,
        appearance=to_bytes(signature.appearance),
        views=to_bytes(signature.views),
        clean_crops=signature.clean_crops,
        gait=(to_bytes(gait.vector), gait.quality) if isinstance(gait, Gait) else gait,
        walk=(to_bytes(walk.times_s, TIME), to_bytes(walk.joints, PLACE)) if walk else None,
        crops=tracklet.crops,
    )
    return msgpack.packb(vars(packed))


def unpack(data: bytes) -> Tracklet:
    try:
        packed = _Packed.model_validate(msgpack.unpackb(data))
        times_s, appearance = _array(packed.times_s, TIME), _array(packed.appearance, VECTOR)
        boxes = _array(packed.boxes_xyxy, PLACE, len(times_s), 4)
        if (np.diff(times_s) <= 0).any() or (boxes[:, 2:] <= boxes[:, :2]).any() or not 0 <= times_s[-1] < 2**33:
            raise ValueError
        gait = packed.gait if isinstance(packed.gait, NoGait) else Gait(_array(packed.gait[0], VECTOR), packed.gait[1])
        views = _array(packed.views, VECTOR, -1, len(appearance))
        walk = None
        if packed.walk:
            walk_s = _array(packed.walk[0], TIME)
            walk = Walk(walk_s, _array(packed.walk[1], PLACE, len(walk_s), -1, 3))
    except ValueError:  # pydantic's and msgpack's errors too
        raise PasserbyError("not a tracklet of format version 1") from None
    signature = Signature(views, appearance, packed.clean_crops, gait, packed.encoders)
    return Tracklet(
        packed.id,
        packed.camera,
        times_s,
        boxes,
        signature,
        packed.crops,
        walk,
        packed.follows,
        packed.ended,
        packed.changes,
    )
