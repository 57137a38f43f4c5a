"""What every data set is read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from passerby.errors import PasserbyError
from passerby.records import Pixels
from passerby.video.photo import read_photo

JUNK = -1  # a box that shows part of someone: it counts neither way
DISTRACTOR = 0  # a box that shows nobody: it stays in the gallery, and is never right


@dataclass(frozen=True)
class Clip:
    """Pictures of one person in one camera, in order of time. It may be a single picture."""

    person: int
    camera: int
    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Split:
    train: Sequence[Clip]
    query: Sequence[Clip]
    gallery: Sequence[Clip]

    def among(self, people: int | None) -> Split:
        """With only the first few people on each side, and no distractors."""
        if people is None:
            return self
        trained, tested = (
            sorted({c.person for c in side} - {DISTRACTOR})[:people] for side in (self.train, self.query)
        )
        query, gallery = ([clip for clip in side if clip.person in tested] for side in (self.query, self.gallery))
        return Split([clip for clip in self.train if clip.person in trained], query, gallery)


def root_of(folder: Path, name: str, *needed: str) -> Path:
    """`folder`, or the one in it that the data set's archive unpacks to."""
    if not folder.is_dir():
        raise PasserbyError(f"{folder} is not a folder")
    for root in (folder, *sorted(folder.iterdir())):
        if any((root / Path(part).parts[0]).exists() for part in needed):
            break
    else:
        root = folder
    if missing := [part for part in needed if not (root / part).exists()]:
        raise PasserbyError(f"{root} is not laid out as {name} is: it lacks {', '.join(missing)}")
    return root


def pictures_in(folder: Path, suffix: str) -> tuple[Path, ...]:
    """Hidden files, such as those that macOS adds, are not pictures."""
    if paths := tuple(path for path in sorted(folder.glob(f"*{suffix}")) if not path.name.startswith(".")):
        return paths
    raise PasserbyError(f"{folder} holds no {suffix} pictures")


def read_picture(path: Path) -> Pixels:
    with path.open("rb") as file:
        try:
            if photo := read_photo(file):
                return photo[0]
        except PasserbyError as error:
            raise PasserbyError(f"{path}: {error}") from None
    raise PasserbyError(f"{path} is not a picture")
