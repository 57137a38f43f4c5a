"""Open a file, stream or webcam with PyAV, and say in plain words why that failed."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

import av
from av.container import InputContainer

from passerby.errors import PasserbyError, TooLargeError

SILENCE_S = 5  # a camera that sends nothing for this long is down
MAX_FRAME_PIXELS = 8192 * 4352  # 8K
# Playlists and concat scripts are left out, since they make FFmpeg open other files. So is text, which it would draw.
FILE_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,h264,hevc,m4v,mjpeg,ogg,dhav,mxf,nut,ivf,yuv4mpegpipe"
NETWORK_PROTOCOLS = "rtsp,rtsps,rtp,udp,tcp,tls,http,https,crypto"
WEBCAM = "webcam:"


class RefusedError(PasserbyError):
    """The camera did not accept the credentials."""


class Kind(Enum):
    FILE = auto()
    RTSP = auto()
    HTTP = auto()
    WEBCAM = auto()


def kind_of(source: str) -> Kind:
    scheme, separator, _ = source.lower().partition("://")
    if not separator:
        return Kind.WEBCAM if source.startswith((WEBCAM, "/dev/video")) else Kind.FILE
    if scheme in ("rtsp", "rtsps"):
        return Kind.RTSP
    if scheme in ("http", "https"):
        return Kind.HTTP
    raise PasserbyError("a source must be an rtsp, rtsps, http or https address, a video file, or webcam:N")


def _open_webcam(device: str) -> InputContainer:
    driver, name = {
        "darwin": ("avfoundation", device),
        "win32": ("dshow", f"video={device}"),
    }.get(sys.platform, ("v4l2", f"/dev/video{device}" if device.isdigit() else device))
    return av.open(name, "r", format=driver, timeout=SILENCE_S)


def _open(source: str, kind: Kind) -> InputContainer:
    if kind is Kind.WEBCAM:
        return _open_webcam(source.removeprefix(WEBCAM))
    if kind is Kind.FILE:
        path = Path(source)
        if not path.is_file():
            raise PasserbyError("this is a folder, not a video file" if path.is_dir() else "no such file")
        if not path.stat().st_size:
            raise PasserbyError("the file is empty")
        return av.open(f"file:{path}", "r", options={"format_whitelist": FILE_FORMATS, "protocol_whitelist": "file"})
    # FFmpeg's own `timeout` catches silence; PyAV's also catches data that never becomes a packet.
    options = {"protocol_whitelist": NETWORK_PROTOCOLS, "timeout": str(SILENCE_S * 1_000_000)}
    options |= {"fflags": "discardcorrupt", "analyzeduration": "500000"}
    if kind is Kind.RTSP:
        options |= {"rtsp_transport": "tcp", "allowed_media_types": "video"}
    return av.open(source, "r", options=options, timeout=(SILENCE_S + 2, SILENCE_S))


def _explain(error: av.FFmpegError, kind: Kind) -> PasserbyError:
    """FFmpeg's own message holds the address, password and all, so only its cause is kept."""
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return RefusedError("the camera refused the username or password")
    if isinstance(error, av.HTTPNotFoundError):
        return PasserbyError("the camera has no stream at that path")
    if error.errno == errno.ETIMEDOUT or isinstance(error, av.ExitError | TimeoutError):
        return PasserbyError(f"the camera sent no video for {SILENCE_S} s")
    if isinstance(error, OSError):
        return PasserbyError((error.strerror or "input/output error").lower())
    if kind is Kind.FILE:
        return PasserbyError("not a video file, or one that is cut short or damaged")
    return PasserbyError("the camera is silent, or sends something that is not video")


@contextmanager
def open_video(source: str) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    kind = kind_of(source)
    try:
        with _open(source, kind) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.disposition & stream.disposition.attached_pic:
                raise PasserbyError("it holds no video")
            if (codec := stream.codec_context) is None:
                raise PasserbyError("its video is in a format that FFmpeg cannot decode")
            if codec.width * codec.height > MAX_FRAME_PIXELS:
                raise TooLargeError(f"its pictures, {codec.width}x{codec.height}, are larger than 8K")
            codec.options["max_pixels"] = str(MAX_FRAME_PIXELS)
            codec.thread_count = 1  # cameras already spread over the cores
            yield container, stream
    except av.FFmpegError as error:
        raise _explain(error, kind) from None


def pictures(packet: av.Packet[av.VideoStream]) -> list[av.VideoFrame]:
    """A damaged packet costs its own pictures and no others."""
    try:
        return packet.decode()
    except av.InvalidDataError:
        return []


def quarter_turns(picture: av.VideoFrame, clockwise_degrees: int = 0) -> int:
    return round((picture.rotation - clockwise_degrees) / 90) % 4
