"""Follow people from one detection to the next, and cut the track whenever there is doubt.

A track that is carried through a crossing may come out on the wrong person, and nothing later can undo that.
A cut costs little: the linker joins the pieces again by evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from passerby.records import Flags, Floats, Ints
from passerby.tracking import boxes as geometry
from passerby.tracking.look_scale import LookScale
from passerby.tracking.track import MAX_HINTS, Track

MAX_GAP_S = 0.9  # unseen for longer, a person may have been replaced by whoever hid them
MAX_LENGTH_S = 30.0  # keeps each report small, however long someone stays
MIN_FIT = 0.35  # the IoU with where a track was expected, below which a box is someone else
GOOD_FIT = 0.5  # and from which even a faint box is believed
HIDDEN = 0.55  # with this share of a box behind others, the detector may be boxing either person
MIN_LEAD = 0.22  # how far the best fit must beat its rival
REACH = 0.12  # of a person's height: boxes are widened by this, so that thin people in a hurry still overlap
CERTAIN = 1.4  # times the detector's sure score
KNOWN_AFTER_CROPS = 4
KNOWN_LOOK_EVERY_S = 0.55
JUMP = 0.45  # of the way from the usual change in one person's look to the usual distance between two people
LOOK_WEIGHT = 0.4  # of fit, for a look that is as far off as a stranger's

Embed = Callable[[Floats], Floats]  # [N, 4] boxes to [N, D] unit vectors


@dataclass(frozen=True)
class Sighting:
    track: Track
    clean: bool
    embedded: bool
    score: float


class Tracker:
    """One camera's tracks. Scores are relative to the detector: 1 is the score from which it is sure."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.scale = LookScale()

    def update(
        self, time_s: float, boxes: Floats, scores: Floats, frame_hw: tuple[int, int], embed: Embed
    ) -> list[Sighting]:
        """Return who was seen. A track that is no longer in `tracks` has ended."""
        tracks = [track for track in self.tracks if time_s - track.times_s[-1] <= MAX_GAP_S]
        fit = self._fit(tracks, time_s, boxes)  # [tracks, boxes]
        # A faint box may continue a track that no sure box claims, and does nothing else.
        sure = scores >= 1
        fit[:, ~sure] *= (fit[:, sure].max(1, initial=0) < GOOD_FIT)[:, None]
        used = sure | (fit.max(0, initial=0) >= GOOD_FIT)
        boxes, scores, sure, fit = boxes[used], scores[used], sure[used], fit[:, used]

        clean = geometry.clean(boxes, frame_hw)
        looked = np.flatnonzero(self._worth_a_look(tracks, time_s, fit, clean))
        vectors = dict(zip(looked.tolist(), embed(boxes[looked]), strict=True)) if len(looked) else {}
        distances = self._distances(tracks, vectors, clean)
        strangeness = np.nan_to_num(self.scale.strangeness(distances))
        fit = np.where((fit >= MIN_FIT) & (strangeness < JUMP), fit - LOOK_WEIGHT * np.maximum(strangeness, 0), 0)

        rows, columns = linear_sum_assignment(fit, maximize=True)
        rows, columns = rows[fit[rows, columns] > 0], columns[fit[rows, columns] > 0]
        doubted, rivals = _doubts(fit, rows, columns)
        owners = dict(zip(columns[~doubted].tolist(), rows[~doubted].tolist(), strict=True))
        self._learn(distances, owners)

        # Whoever comes out from behind someone may not be who went in.
        hidden = geometry.covered(boxes) > HIDDEN
        emerged = {column for column, row in owners.items() if tracks[row].hidden and not hidden[column]}
        doubted |= np.array([column in emerged for column in columns.tolist()], bool)
        owners = {column: row for column, row in owners.items() if column not in emerged}
        ended = {*rows[doubted].tolist(), *rivals.tolist()} - set(owners.values())
        self.tracks = [track for row, track in enumerate(tracks) if row not in ended and row not in owners.values()]
        sightings = []
        for column, box in enumerate(boxes):
            if column not in owners and not sure[column]:
                continue
            track = tracks[owners[column]] if column in owners else Track()
            track.extend(time_s, box)
            if time_s - track.times_s[0] > MAX_LENGTH_S:
                track = track.successor()
            track.hidden = bool(hidden[column])
            track.sure_sightings += bool(sure[column])
            track.certain |= bool(scores[column] >= CERTAIN)
            if column in vectors:
                track.look(time_s, vectors[column], bool(clean[column]))
            self.tracks.append(track)
            sightings.append(Sighting(track, bool(clean[column]), column in vectors, float(scores[column])))
        return sightings

    @staticmethod
    def _fit(tracks: list[Track], time_s: float, boxes: Floats) -> Floats:
        expected = np.array([track.expected(time_s) for track in tracks]).reshape(-1, 4)
        a, b = (side + REACH * geometry.heights(side)[:, None] * [-1, 0, 1, 0] for side in (expected, boxes))
        return geometry.iou(a, b)

    @staticmethod
    def _worth_a_look(tracks: list[Track], time_s: float, fit: Floats, clean: Flags) -> Flags:
        """Embedding is skipped for someone who is known, lately checked, and could be no one else."""
        near = fit >= MIN_FIT
        worth = np.ones(len(clean), bool)
        for column in np.flatnonzero(near.any(0)):
            row = fit[:, column].argmax()
            track, alone = tracks[row], near[:, column].sum() == near[row].sum() == 1
            if clean[column]:
                known = track.clean_crops >= KNOWN_AFTER_CROPS and time_s - track.looked_s < KNOWN_LOOK_EVERY_S
                worth[column] = not (alone and known)
            else:
                worth[column] = not track.clean_crops and track.hints < MAX_HINTS
        return worth

    @staticmethod
    def _distances(tracks: list[Track], vectors: dict[int, Floats], clean: Flags) -> Floats:
        """[tracks, boxes] cosine distances between clean looks; NaN where either side has none."""
        distances = np.full((len(tracks), len(clean)), np.nan)
        looks = {row: track.recent for row, track in enumerate(tracks) if track.recent is not None}
        columns = [column for column in vectors if clean[column]]
        if looks and columns:
            alike = np.array(list(looks.values())) @ np.array([vectors[column] for column in columns]).T
            distances[np.ix_(list(looks), columns)] = 1 - alike
        return distances

    def _learn(self, distances: Floats, owners: dict[int, int]) -> None:
        among = distances[np.ix_(list(owners.values()), list(owners))]
        own, known = np.eye(len(owners), dtype=bool), ~np.isnan(among)
        self.scale.same.extend(among[own & known].tolist())
        self.scale.other.extend(among[~own & known].tolist())


def _doubts(fit: Floats, rows: Ints, columns: Ints) -> tuple[Flags, Ints]:
    """Which matches barely beat another reading of the scene, and the unmatched tracks that were their rivals."""
    chosen = fit[rows, columns]
    across = fit[rows][:, columns]
    swap_loss = (chosen[:, None] + chosen[None] - across - across.T) / 2
    swap_loss[(across == 0) | (across.T == 0) | np.eye(len(rows), dtype=bool)] = np.inf
    idle_rows = np.delete(np.arange(len(fit)), rows)
    bar = np.maximum(chosen - MIN_LEAD, 0)
    other_track = fit[idle_rows][:, columns] > bar[None]
    other_box = np.delete(fit[rows], columns, 1) > bar[:, None]
    doubted = (swap_loss < MIN_LEAD).any(1) | other_track.any(0) | other_box.any(1)
    return doubted, idle_rows[other_track.any(1)]
