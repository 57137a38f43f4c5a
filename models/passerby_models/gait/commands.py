"""The gait commands of `passerby-models`."""

import argparse
import logging
import math
from collections import Counter
from pathlib import Path

from passerby.errors import PasserbyError
from passerby.identity.rules import RULE_NAMES, Rule
from passerby.records import NoGait
from passerby_models.flags import SEED, bounded

log = logging.getLogger("passerby.train")

ENCODERS = ("stride", "gaitgraph", "gaitdlf", "partwise")
SHIPPED_DATA = "simulator:4000"


def _refusals(refused: Counter[NoGait]) -> str:
    return "".join(f"; {count} {reason}" for reason, count in refused.most_common())


def _train(args: argparse.Namespace) -> None:
    from passerby_models.descent import choose_device
    from passerby_models.gait import training
    from passerby_models.gait.contrastive import Schedule
    from passerby_models.gait.datasets.sources import read_source
    from passerby_models.gait.encoders import RUN_MODEL
    from passerby_models.gait.examples import gather, rank_one
    from passerby_models.gait.networks.statistics import BoneLengths

    device = choose_device(args.device)
    sources = [read_source(source, args.fps, args.seed + n) for n, source in enumerate(args.data or [SHIPPED_DATA])]
    args.out.mkdir(parents=True, exist_ok=True)
    everyone, refused = gather(sources)
    people = int(everyone.people.max()) + 1
    held_out = everyone.people >= people - math.ceil(args.hold_out * people)
    log.info("%d walks of %d people%s", len(held_out), people, _refusals(refused))

    schedule = Schedule(args.steps, args.batch_people, args.seed)
    encoder = training.fit(list(dict.fromkeys(args.encoder)), everyone.where(~held_out), schedule, args.out, device)
    (args.out / RUN_MODEL).write_bytes(training.export(encoder))
    if held_out.any():
        strangers = everyone.where(held_out)
        print(f"rank-1 among {strangers.people.max() + 1} held-out people")
        for name, network in ((" + ".join(args.encoder), encoder), ("bone lengths", BoneLengths())):
            print(f"  {name}: {100 * rank_one(training.outputs(network, strangers), strangers):.1f}")
    print(args.out / RUN_MODEL)


def _embed(args: argparse.Namespace) -> None:
    import numpy as np

    from passerby_models.gait.datasets.walk_file import read_walk_file
    from passerby_models.gait.encoders import embed

    if args.out.resolve() == args.walks.resolve():
        raise PasserbyError("--out would overwrite the walks")
    embedded = embed(read_walk_file(args.walks, args.fps).walks, args.encoder)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with args.out.open("wb") as file:  # np.save would add .npy to another name
        np.save(file, embedded.vectors)
    refused = Counter(filter(None, embedded.reasons))
    print(f"{len(embedded.reasons) - refused.total()} of {len(embedded.reasons)} walks have gait{_refusals(refused)}")


def _evaluate(args: argparse.Namespace) -> None:
    from passerby_models.evaluation import report
    from passerby_models.evaluation.protocol import Protocol
    from passerby_models.gait.datasets.walk_file import read_walk_file

    file = read_walk_file(args.walks, args.fps)
    protocol = Protocol.of(file, args.gallery, args.same_camera, args.people)
    sites = report.calibrated_sites(file, protocol, args.encoder or [["shipped"]])
    rules = [Rule(name, args.gait_weight, args.gait_threshold) for name in args.rules]
    print("\n".join(report.table(sites, protocol, rules)))
    if args.plots:
        from passerby_models.evaluation.plots import draw

        print(*draw(sites, protocol, rules, args.plots), sep="\n")


def _optigait(args: argparse.Namespace) -> None:
    from passerby_models.gait.datasets.walk_file import read_walk_file
    from passerby_models.gait.optigait_report import report

    for line in report(read_walk_file(args.walks, args.fps), args.trials, args.seed):
        print(line, flush=True)


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add `train`, `evaluate`, `embed` and `optigait`."""
    rate = bounded(float, 0.1)

    train = commands.add_parser("train", help="train a gait encoder; the same command again resumes it")
    add = train.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for checkpoints and gait.onnx")
    add(
        "--data",
        action="append",
        metavar="KIND:PATH",
        help="casia-b:CSV, gait3d:DIR, grew:DIR, kgbd:DIR, walks:NPZ, gallery:DATA_FOLDER or simulator:PEOPLE; "
        f"repeat it to mix sets (default: {SHIPPED_DATA})",
    )
    add("--encoder", nargs="+", choices=ENCODERS, default=["stride"], help="several are joined (default: stride)")
    add("--steps", type=bounded(int, 1), default=2000, help="for the networks; stride needs none (default: 2000)")
    add("--batch-people", type=bounded(int, 2), default=16, metavar="N", help="4 walks of each (default: 16)")
    add("--hold-out", type=bounded(float, 0, 1), default=0.0, metavar="SHARE", help="test on this share of people")
    add("--fps", type=rate, help="the data's frame rate (default: 30 for kgbd, else 25)")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--seed", type=SEED, default=0)
    train.set_defaults(run=_train)

    evaluate = commands.add_parser("evaluate", help="rank labelled walks by each gait encoder and fusion rule")
    add = evaluate.add_argument
    add("walks", type=Path, metavar="WALKS.npz", help="as for embed, with `subject`, `condition` and `appearance`")
    add("--fps", type=rate, default=25.0, help="frames a second (default: 25)")
    add("--encoder", nargs="+", action="append", help="as for embed; several are joined; repeat the flag to compare")
    add("--rules", nargs="+", choices=RULE_NAMES, default=RULE_NAMES, metavar="RULE", help="%(choices)s (default: all)")
    add("--gait-weight", type=float, metavar="SHARE", help="for GAF-Net's rules, from 0 to 1")
    add("--gait-threshold", type=float, metavar="COSINE", help="for the threshold rules")
    add("--gallery", type=int, default=1, metavar="CONDITION", help="the other conditions are probes (default: 1)")
    add("--same-camera", type=int, nargs="*", default=[1, 3], metavar="CONDITION", help="(default: 1 3, as in KTH)")
    add("--people", type=int, nargs=2, metavar=("FIRST", "LAST"), help="probe with these only; the gallery stays whole")
    add("--plots", type=Path, metavar="DIR", help="draw cmc.png and gait_weight.png there")
    evaluate.set_defaults(run=_evaluate)

    embed = commands.add_parser("embed", help="write the gait vector of each walk in a file, or NaN where it has none")
    add = embed.add_argument
    add("walks", type=Path, metavar="WALKS.npz", help="`keypoints` and `offsets`, and `frame` if poses are missing")
    add("--fps", type=rate, required=True, help="frames a second")
    add("--out", type=Path, required=True, metavar="VECTORS.npy")
    add("--encoder", default="shipped", help="shipped, statistics, bones, a run's folder, or GaitGraph tensors (.npz)")
    embed.set_defaults(run=_embed)

    optigait = commands.add_parser("optigait", help="compare OptiGait's classifiers on a file of labelled walks")
    add = optigait.add_argument
    add("walks", type=Path, metavar="WALKS.npz", help="as for embed, with `subject`; `condition` is taken for a camera")
    add("--fps", type=rate, default=25.0, help="frames a second (default: 25)")
    add("--trials", type=bounded(int, 0), default=0, help="of an Optuna search for LightGBM's parameters")
    add("--seed", type=SEED, default=0)
    optigait.set_defaults(run=_optigait)
