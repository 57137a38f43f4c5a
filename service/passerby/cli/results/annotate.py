"""A copy of a video with each person's box and id."""

import colorsys
from pathlib import Path

import cv2
from tqdm import tqdm

from passerby.cli.results.boxes import Rows
from passerby.video.recording import Recording
from passerby.video.writer import VideoWriter

GOLDEN_TURN = 0.381966  # of the colour wheel: neighbouring ids get far-apart hues


def colour_of(person_id: int) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in colorsys.hls_to_rgb(person_id * GOLDEN_TURN % 1, 0.6, 0.85))


def annotate(recording: Recording, rows: Rows, path: Path) -> None:
    frames = tqdm(recording.frames(), path.name, len(recording.frame_times_s), unit="frame", disable=None)
    with VideoWriter(path, recording.rate_hz) as writer:
        for frame in frames:
            pixels, number = frame.pixels.copy(), len(recording.frame_times_s) - 1
            shown, scale = rows[slice(*rows.frames.searchsorted([number, number + 1]))], max(len(pixels) / 900, 0.45)
            for person_id, (left, top, right, bottom) in zip(
                shown.people.tolist(), shown.boxes_xyxy.astype(int).tolist(), strict=True
            ):
                cv2.rectangle(pixels, (left, top), (right, bottom), colour_of(person_id), round(2 * scale))
                place = left + 2, max(top - 4, round(26 * scale))
                cv2.putText(
                    pixels,
                    str(person_id),
                    place,
                    cv2.FONT_HERSHEY_SIMPLEX,
                    scale,
                    colour_of(person_id),
                    round(2 * scale),
                    cv2.LINE_AA,
                )
            writer.write(pixels, frame.time_s)
