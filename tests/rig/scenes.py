"""Pictures and short clips, cut from the sample clip when a test asks."""

import csv
import io
import itertools
import subprocess
from collections import namedtuple
from pathlib import Path

from PIL import Image

from passerby.video.recording import Recording
from tests.rig.processes import program

Label = namedtuple("Label", "camera frame person box")  # frames count from 0


def picture(video, frame):
    return Image.fromarray(next(itertools.islice(Recording(video).frames(), frame, None)).pixels)


def saved(image, format="PNG", **options):
    image.save(written := io.BytesIO(), format, **options)
    return written.getvalue()


def ffmpeg(*arguments):
    """Return its last argument, which is the file that it writes."""
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True, stdin=subprocess.DEVNULL)
    return arguments[-1]


def who_is_where(camera=None, person=None):
    """Rows of who_is_where.csv: once a second, those in the clear in the sample clip.

    They are model-labelled: the boxes are YOLOv8n's, and a language model checked their grouping on the crops.
    """
    with Path(__file__).with_name("who_is_where.csv").open() as file:
        rows = [Label(*row[:1], int(row[1]), row[2], tuple(map(int, row[3:]))) for row in list(csv.reader(file))[1:]]
    return [row for row in rows if camera in (None, row.camera) and person in (None, row.person)]


def crop_of(clips, camera, person, nth=0):
    label = who_is_where(camera, person)[nth]
    return picture(clips[camera], label.frame).crop(label.box)
