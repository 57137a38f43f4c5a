"""Give the same reports to an embedded server and to one behind Redis, and write the identities of each for scoring.

    python -m benchmarks.redis_identities FOOTAGE --out DIR

DIR/{embedded,redis}-lockstep take the reports in the same batches on the video's clock, so only the bus differs.
DIR/{embedded,redis}-live run the server's own threads in real time, side by side, so timing differs too.
"""

import itertools
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.redis_footage import Footage, arguments, later, prepare, start_redis
from passerby.bus.redis_worker import RedisWorkerBus
from passerby.cli.results.boxes import rows_of, write_mot
from passerby.config import Camera, Settings
from passerby.gallery import sightings
from passerby.gallery.database import Database
from passerby.hub.recalibration import recalibrate
from passerby.hub.replay import TICK_S, Announcement, Outcome
from passerby.hub.service import Service
from passerby.inference.networks import Networks
from tests.faults.cluster import Repeating
from tests.rig.processes import eventually


class SetUp:
    def __init__(self, stack: ExitStack, networks: Networks, footage: Footage, over_redis: bool) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cameras = [Camera(id=id, source=f"{id}.mp4") for id in footage.cameras if over_redis]
        url = start_redis(stack, folder).url if over_redis else None
        settings = Settings(data=folder / "data", redis=url, cameras=cameras)
        self.service = Service(settings, stack.enter_context(closing(Database(settings.data))), networks)
        stack.callback(self.service.stop)
        self.name, self.worker, self.backlog = "redis" if over_redis else "embedded", self.service.bus, ()
        if settings.redis:
            self.worker = stack.enter_context(closing(RedisWorkerBus(settings.redis, networks.encoders.id, 1)))
            self.backlog = self.worker.backlog
            eventually(lambda: self.worker.heartbeat({}).cameras)
            stack.enter_context(Repeating(lambda: self.worker.heartbeat({}), 0.25))

    def take_all(self) -> None:
        eventually(lambda: not len(self.backlog), every_s=0.002)
        while self.service.intake.take(0):
            pass

    def write(self, footage: Footage, start_s: float, out: Path) -> None:
        self.take_all()
        recalibrate(self.service.hub)
        with self.service.database.reading() as db:
            outcomes = [
                Outcome(later(whole, -start_s), [Announcement(0, seen.person_id)])
                for seen, whole in sightings.whole(db)
            ]
        for camera, (frame_times_s, size_hw) in footage.cameras.items():
            rows = rows_of([found for found in outcomes if found.tracklet.camera == camera], frame_times_s, size_hw)
            write_mot(out / f"{camera}.txt", rows, rows.people)
        print(f"{out}: {len(outcomes)} tracklets, {len({found.person_id for found in outcomes})} people", flush=True)


def lockstep(set_ups: list[SetUp], footage: Footage, start_s: float) -> None:
    for tick, batch in itertools.groupby(footage.reports, lambda made: made[0] // TICK_S):
        now_s, reports = start_s + (tick + 1) * TICK_S, [later(report, start_s) for _, report in batch]
        for set_up in set_ups:
            hub = set_up.service.hub
            hub.clock = lambda now_s=now_s: now_s
            set_up.worker.publish(reports)
            set_up.take_all()
            if hub.sample.due(now_s):
                recalibrate(hub)


def live(set_ups: list[SetUp], footage: Footage, start_s: float) -> None:
    for set_up in set_ups:
        set_up.service.start()
    for made_s, report in footage.reports:
        time.sleep(max(start_s + made_s - time.time(), 0))
        for set_up in set_ups:
            set_up.worker.publish([later(report, start_s)])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    networks, footage = prepare(args)
    for play in (lockstep, live):
        with ExitStack() as stack:
            set_ups, start_s = [SetUp(stack, networks, footage, way) for way in (False, True)], time.time()
            play(set_ups, footage, start_s)
            for set_up in set_ups:
                set_up.write(footage, start_s, args.out / f"{set_up.name}-{play.__name__}")


if __name__ == "__main__":
    main()
