"""Link recorded cameras on the video's own clock, as the hub would, noting what would have been announced when."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from passerby.hub.sample import Sample
from passerby.identity.calibration import Calibration, calibrate
from passerby.identity.linker import Linker, Links
from passerby.records import Encoders, Tracklet

TICK_S = 0.5  # reports are taken together this often, as a busy server would


@dataclass(frozen=True)
class Announcement:
    time_s: float
    person_id: int


@dataclass(frozen=True, eq=False)
class Outcome:
    tracklet: Tracklet
    announcements: list[Announcement]

    @property
    def person_id(self) -> int:
        return self.announcements[-1].person_id


class _Replay:
    def __init__(self, encoders: Encoders) -> None:
        self._encoders, self._linker, self._sample = encoders, Linker(Calibration.prior(encoders)), Sample()
        self.outcomes: dict[str, Outcome] = {}
        self._ids_of: dict[int, list[str]] = defaultdict(list)  # every tracklet that a person has ever had

    def take(self, reports: Iterable[Tracklet], now_s: float, last: bool) -> None:
        for report in reports:
            before = self.outcomes.get(report.id)
            self.outcomes[report.id] = Outcome(report, before.announcements if before else [])
            self._linker.observe(report, now_s)
            self._sample.add(report, before.person_id if before else 0)
        self._announce(self._linker.link(now_s), now_s)
        self._linker.settle(now_s)
        if last or self._sample.due(now_s):
            self._announce(self._linker.revise(calibrate(self._encoders, 1, self._sample.take(now_s))), now_s)

    def _announce(self, links: Links, now_s: float) -> None:
        moved = dict[str, int]()
        for gone, heir in links.merged.items():
            moved |= {id: heir for id in self._ids_of.pop(gone) if self.outcomes[id].person_id == gone}
        for id, person_id in (moved := moved | links.moved).items():
            self.outcomes[id].announcements.append(Announcement(now_s, person_id))
            self._ids_of[person_id].append(id)
        self._sample.relink(moved)


def replay(reports: Iterable[tuple[float, Sequence[Tracklet]]], encoders: Encoders) -> list[Outcome]:
    """`reports` come in order of time."""
    now_s, taken_s, waiting, played = 0.0, 0.0, dict[str, Tracklet](), _Replay(encoders)
    for now_s, tracklets in reports:
        waiting |= {tracklet.id: tracklet for tracklet in tracklets}
        if waiting and now_s - taken_s >= TICK_S:
            played.take(waiting.values(), now_s, last=False)
            waiting, taken_s = {}, now_s
    played.take(waiting.values(), now_s, last=True)
    return list(played.outcomes.values())
