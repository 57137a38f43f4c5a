"""The table of tracklets, and a page with each person's pictures and timeline."""

import base64
import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from passerby.cli.results.annotate import colour_of
from passerby.gallery.people import LISTED_CROPS
from passerby.hub.replay import Outcome
from passerby.records import Tracklet
from passerby.spreadsheet import as_text

PICTURES = 12  # of one person

ByCamera = Mapping[str, Sequence[Outcome]]


def write_table(path: Path, by_camera: ByCamera) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="replace") as file:
        table = csv.writer(file)
        table.writerow(["camera", "person_id", "start_s", "end_s", "gait"])
        for camera, outcomes in by_camera.items():
            for outcome in outcomes:
                seen = outcome.tracklet
                table.writerow(
                    [
                        as_text(camera),
                        outcome.person_id,
                        f"{seen.start_s:.2f}",
                        f"{seen.end_s:.2f}",
                        seen.signature.gait_state,
                    ]
                )


def _pictures(seen: list[tuple[str, Tracklet]]) -> list[tuple[float, str, str]]:
    best = sorted(seen, key=lambda pair: -pair[1].signature.clean_crops)[:PICTURES]
    return sorted(
        (t.start_s, camera, base64.b64encode(t.crops[0]).decode()) for camera, t in best if t.signature.clean_crops
    )


def write_report(path: Path, by_camera: ByCamera, duration_s: float) -> int:
    """Return how many people it shows."""
    everyone = defaultdict(list)
    for camera, outcomes in by_camera.items():
        for outcome in outcomes:
            everyone[outcome.person_id].append((camera, outcome.tracklet))
    people = {
        id: seen for id, seen in everyone.items() if any(t.signature.clean_crops >= LISTED_CROPS for _, t in seen)
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("passerby.cli.results", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.get_template("report.html").render(
        people=sorted(people.items()),
        glimpses=len(everyone) - len(people),
        cameras=list(by_camera),
        duration_s=max(duration_s, 1e-3),
        pictures=_pictures,
        colour=colour_of,
    )
    path.write_text(page, encoding="utf-8", errors="replace")
    return len(people)
