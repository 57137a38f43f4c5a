"""passerby run"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from passerby.cli.fallback import exports_at_hand
from passerby.cli.results.annotate import annotate
from passerby.cli.results.boxes import rows_of, write_mot
from passerby.cli.results.report import write_report, write_table
from passerby.cli.shell import settings_from
from passerby.errors import PasserbyError
from passerby.hub.replay import replay
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Gait
from passerby.video.recording import Recording
from passerby.worker.recorded import Report, open_reports


def _recordings(paths: Sequence[Path]) -> dict[str, Recording]:
    recordings: dict[str, Recording] = {}
    for path in paths:
        if twin := next((r for stem, r in recordings.items() if stem.casefold() == path.stem.casefold()), None):
            raise PasserbyError(f"{twin.path} and {path} have the same name, which their results need: rename one")
        recordings[path.stem] = Recording(path)
    return recordings


def _with_progress(reports: Iterator[Report], total_s: float) -> Iterator[Report]:
    with tqdm(total=round(total_s) or None, unit="s", desc="video", disable=None) as progress:
        for report in reports:
            progress.update(round(report[0]) - progress.n)
            yield report
        progress.update((progress.total or progress.n) - progress.n)


def run(args: argparse.Namespace) -> None:
    settings, recordings = settings_from(args), _recordings(args.videos)
    args.out.mkdir(parents=True, exist_ok=True)
    networks = Networks(exports_at_hand(settings), Runtime(settings.device, len(recordings)))
    reports = open_reports(list(recordings.values()), networks, settings)

    started_s = time.perf_counter()
    found = replay(_with_progress(reports, max(r.duration_s for r in recordings.values())), networks.encoders)
    by_camera = {name: [o for o in found if o.tracklet.camera == str(number)] for number, name in enumerate(recordings)}
    rows = {}
    for name, recording in recordings.items():
        rows[name] = rows_of(by_camera[name], np.array(recording.frame_times_s), recording.size_hw)
        write_mot(args.out / f"{name}.txt", rows[name], rows[name].people)
        write_mot(args.out / "live" / f"{name}.txt", rows[name], rows[name].live_people)
    write_table(args.out / "tracklets.csv", by_camera)
    people = write_report(args.out / "report.html", by_camera, max(r.seconds_read for r in recordings.values()))
    rate = sum(recording.seconds_read for recording in recordings.values()) / (time.perf_counter() - started_s)

    for name, recording in recordings.items() if args.annotate else ():
        annotate(recording, rows[name], args.out / f"{name}.annotated.mp4")
    walks = sum(isinstance(outcome.tracklet.signature.gait, Gait) for outcome in found)
    print(f"{people} people in {len(found)} tracklets, {walks} with gait: see {args.out / 'report.html'}")
    print(f"{rate:.2f} camera-seconds a second", flush=True)
    if faults := [recording.fault for recording in recordings.values() if recording.fault]:
        raise PasserbyError("; ".join(faults) + "; the results cover what could be read")
