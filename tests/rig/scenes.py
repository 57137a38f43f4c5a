"""Pictures and short clips, cut from the sample clip when a test asks."""

import io
import itertools
import subprocess

from PIL import Image

from passerby.video.recording import Recording
from tests.rig.processes import program


def picture(video, frame):
    return Image.fromarray(next(itertools.islice(Recording(video).frames(), frame, None)).pixels)


def saved(image, format="PNG", **options):
    image.save(written := io.BytesIO(), format, **options)
    return written.getvalue()


def ffmpeg(*arguments):
    """Return its last argument, which is the file that it writes."""
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True, stdin=subprocess.DEVNULL)
    return arguments[-1]
