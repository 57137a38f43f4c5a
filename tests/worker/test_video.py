"""Frames at half size, and cameras that stream over HTTP."""

import itertools
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from passerby.config import Camera
from passerby.video.frame import Frame
from passerby.video.live import LiveSource
from passerby.video.recording import Recording
from tests.rig.scenes import ffmpeg


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_halved_frame_shows_what_the_whole_one_does(clips, quarter_turns):
    frame = Frame(0, next(Recording(clips["east"]).frames()).picture, quarter_turns)
    half, scale = frame.shrunk(0.4)
    assert (scale, frame.shrunk(0.6)[1]) == (0.5, 1)
    assert np.abs(half - cv2.resize(frame.pixels, None, fx=0.5, fy=0.5).astype(int)).mean() < 3


@pytest.mark.parametrize("coding", ["libx264 mpegts", "mjpeg mpjpeg"])
def test_an_http_stream_gives_frames_at_their_time_of_capture(tmp_path, clips, coding):
    codec, container = coding.split()
    ffmpeg("-t", 1, "-i", clips["east"], "-c:v", codec, "-f", container, tmp_path / "stream")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        source = LiveSource(Camera(id="web", source=f"http://127.0.0.1:{web.server_port}/stream"))
        frames = list(itertools.takewhile(bool, source.frames()))
        web.shutdown()
    assert [frame.size_hw for frame in frames] == [(576, 352)] * 10
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert frames[-1].time_s == pytest.approx(time.time(), abs=600)
