"""passerby demo"""

import argparse
import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from pydantic import SecretStr

from passerby.cli.fallback import exports_at_hand
from passerby.cli.serve import cameras_of, run_server
from passerby.cli.shell import settings_from
from passerby.inference.download import Debian, Published, Web
from passerby.video.recording import Recording
from passerby.video.writer import VideoWriter

# PETS 2009 S2L1, view 1, by the University of Reading, as OpenCV ships it.
SAMPLE = Published(
    "vtest.avi",
    "45cddc9490be69345cbdab64ca583be65987e864ca408038e648db99e10516cf",
    (
        Web("https://raw.githubusercontent.com/opencv/opencv/4.10.0/samples/data/vtest.avi"),
        Debian("opencv-doc", "usr/share/doc/opencv-doc/examples/data/vtest.avi"),
    ),
)
CUTS = {"west": slice(0, 352), "east": slice(416, 768)}  # columns; people are out of sight between them


def sample_cameras(cache: Path) -> list[Path]:
    """The sample clip as two cameras that do not overlap."""
    folder = cache / "demo"
    if not folder.is_dir():
        recording = Recording(SAMPLE.fetch(cache / "downloads"))
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            (draft := Path(scratch) / "demo").mkdir()
            with ExitStack() as stack:
                writers = {
                    name: stack.enter_context(VideoWriter(draft / f"{name}.mp4", recording.rate_hz)) for name in CUTS
                }
                for frame in recording.frames():
                    for name, columns in CUTS.items():
                        writers[name].write(np.ascontiguousarray(frame.pixels[:, columns]), frame.time_s)
            draft.rename(folder)
    return [folder / f"{name}.mp4" for name in CUTS]


def demo(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    models = ",".join(f"{role}={export.model.name}" for role, export in exports_at_hand(settings).items())
    cameras = cameras_of([str(path) for path in sample_cameras(settings.cache)])
    # The data folder and the key last only as long as the demo, so the link may carry the key.
    key = settings.api_key or SecretStr(secrets.token_urlsafe(16))
    with tempfile.TemporaryDirectory(prefix="passerby-demo-") as data:
        changes = {
            "data": Path(data),
            "models": models,
            "cameras": cameras,
            "api_key": key,
            "redis": None,
            "mqtt": None,
        }
        run_server(settings.model_copy(update=changes), "" if settings.api_key else f"#key={key.get_secret_value()}")
