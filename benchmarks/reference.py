"""Hold our OSNet, preprocessing and ranking against torchreid's, with the same checkpoint, on Market-1501.

    python benchmarks/reference.py MARKET TORCHREID CHECKPOINT... [--people N]

TORCHREID is a checkout of KaiyangZhou/deep-person-reid, of which two files are run.
"""

import argparse
import os
import runpy
import warnings
from pathlib import Path

import torch
from PIL import Image
from torchvision import transforms

from passerby.config import load_settings
from passerby.inference.catalogue import IMAGENET
from passerby_models.appearance.checkpoint import read_tensors
from passerby_models.appearance.datasets import market
from passerby_models.evaluation.trials import encoder_named, retrieval_of

PREPARE = transforms.Compose(
    [transforms.Resize((256, 128)), transforms.ToTensor(), transforms.Normalize(IMAGENET.mean, IMAGENET.spread)]
)


@torch.no_grad()
def their_vectors(network: torch.nn.Module, paths: list[Path]) -> torch.Tensor:
    vectors = [network(PREPARE(Image.open(path))[None].to(memory_format=torch.channels_last)) for path in paths]
    return torch.nn.functional.normalize(torch.cat(vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("torchreid", type=Path)
    parser.add_argument("checkpoints", type=Path, nargs="+")
    parser.add_argument("--people", type=int)
    args, settings = parser.parse_args(), load_settings({}, os.environ)
    with warnings.catch_warnings(action="ignore"):  # that its Cython is not built
        models, metrics = (
            runpy.run_path(args.torchreid / "torchreid" / f) for f in ("models/osnet.py", "metrics/rank.py")
        )
    split = market.read(args.market)[0].among(args.people)
    for path in args.checkpoints:
        tensors = read_tensors(path)
        build = models[{16: "osnet_x0_25", 64: "osnet_x1_0"}[len(tensors["conv1.conv.weight"])]]
        (network := build(len(tensors["classifier.weight"]), pretrained=False).eval()).load_state_dict(tensors)
        query, gallery = (their_vectors(network, [c.paths[0] for c in side]) for side in (split.query, split.gallery))
        ours = retrieval_of(split, encoder_named(str(path), settings), {})
        labels = (ours.query.people, ours.gallery.people, ours.query.cameras, ours.gallery.cameras)
        scores = ours.query.appearance @ ours.gallery.appearance.T
        for name, (cmc, mean_ap) in {
            "all ours": vars(ours.rank(scores)).values(),
            "our distances, their ranking": metrics["evaluate_rank"](1 - scores, *labels, use_cython=False),
            "all theirs": metrics["evaluate_rank"](1 - (query @ gallery.T).numpy(), *labels, use_cython=False),
        }.items():
            print(f"{path.name}, {name}: rank-1 {100 * cmc[0]:.2f}, mAP {100 * mean_ap:.2f}", flush=True)


if __name__ == "__main__":
    main()
