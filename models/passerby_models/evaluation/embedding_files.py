"""The vectors that GAF-Net's authors published for iLIDS-VID: ilids/FOLDER/{query,gallery}_splitN.csv."""

from pathlib import Path

import numpy as np

from passerby.errors import PasserbyError
from passerby.records import Floats
from passerby_models.evaluation.retrieval import Retrieval, Side

GAIT_FOLDERS = {"osnet": "gait1", "mgh": "gait2", "pit": "gait1"}  # each gait folder follows its backbones' splits


def _table(path: Path) -> Floats:
    """Under a header, each row is a vector, a person and a camera."""
    try:
        table = np.loadtxt(path, np.float32, delimiter=",", skiprows=1, ndmin=2, encoding="utf-8-sig", quotechar='"')
    except FileNotFoundError:
        raise PasserbyError(f"{path} is missing") from None
    except ValueError as error:
        raise PasserbyError(f"{path} must hold a header and rows of numbers with commas between: {error}") from None
    if table.shape[1] < 4:
        raise PasserbyError(f"{path} must hold a vector, a person and a camera in each row")
    return table


def _side(root: Path, backbone: str, name: str) -> Side:
    looks, gaits = _table(root / backbone / name), _table(root / GAIT_FOLDERS[backbone] / name)
    if len(looks) != len(gaits):
        raise PasserbyError(f"{name} has {len(looks)} rows in {backbone}, and {len(gaits)} in {GAIT_FOLDERS[backbone]}")
    # As in the authors' script, an appearance file's first column is left out.
    return Side(looks[:, -2].astype(int), looks[:, -1].astype(int), looks[:, 1:-2], gaits[:, :-2])


def read(folder: Path) -> dict[str, list[Retrieval]]:
    """Each backbone that is there, split by split."""
    root, found = folder / "ilids" if (folder / "ilids").is_dir() else folder, {}
    for backbone in GAIT_FOLDERS:
        if (root / backbone).is_dir():
            last = max((int(path.stem[-1]) for path in (root / backbone).glob("*_split[0-9].csv")), default=0)
            found[backbone] = [
                Retrieval(*(_side(root, backbone, f"{side}_split{split}.csv") for side in ("query", "gallery")))
                for split in range(last + 1)
            ]
    if not found:
        raise PasserbyError(f"{folder} is not laid out as GAF-Net's vectors are: it lacks ilids/osnet, mgh and pit")
    return found
