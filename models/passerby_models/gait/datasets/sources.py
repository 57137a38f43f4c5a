"""The data sets by the names that `passerby-models train --data` takes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from passerby.errors import PasserbyError
from passerby_models.gait.datasets import public, walk_file
from passerby_models.gait.datasets.labelled import LabelledWalk, Share, pieces
from passerby_models.gait.simulator.walks import simulated_walks

PEOPLE_A_SHARE = 200

Reader = Callable[[Path, float], Iterator[LabelledWalk]]


def read_gallery(data_folder: Path, _fps: float) -> Iterator[LabelledWalk]:
    """A site's own walks, which carry their times."""
    from passerby.gallery.export import stored_walks  # brings the database

    for number, (person, walk) in enumerate(stored_walks(data_folder)):
        yield from pieces(person, str(number), walk)


# Each with the frame rate at which it was filmed.
READERS: dict[str, tuple[Reader, float]] = {
    "casia-b": (public.read_casia_b, 25.0),
    "gait3d": (public.read_gait3d, 25.0),
    "grew": (public.read_grew, 25.0),
    "kgbd": (public.read_kgbd, 30.0),
    "walks": (walk_file.read_labelled, 25.0),
    "gallery": (read_gallery, 0.0),
}


def read_source(source: str, fps: float | None, seed: int) -> list[Share]:
    """`source` is `simulator:PEOPLE`, or a name in READERS, a colon and a path."""
    kind, _, place = source.partition(":")
    if kind == "simulator" and place.isdecimal():
        people = range(int(place))
        return [partial(simulated_walks, people[n : n + PEOPLE_A_SHARE], seed) for n in people[::PEOPLE_A_SHARE]]
    if kind not in READERS or not place:
        raise PasserbyError(f"--data takes simulator:PEOPLE or KIND:PATH, where KIND is one of {', '.join(READERS)}")
    if not Path(place).exists():
        raise PasserbyError(f"{place} does not exist")
    reader, usual_fps = READERS[kind]
    return [partial(reader, Path(place), fps or usual_fps)]
