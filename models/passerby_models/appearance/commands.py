"""The appearance commands of `passerby-models`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from passerby.cli.shell import add_settings, settings_from
from passerby.config import Settings
from passerby.errors import PasserbyError
from passerby.inference.catalogue import Role, names_in
from passerby.inference.library import Library
from passerby_models.flags import SEED, bounded

if TYPE_CHECKING:
    from passerby_models.appearance.datasets.layout import Split

DATA_SETS = ("ilids", "mars", "market")
MAX_TRACKLETS = 6000  # that `adapt` takes, the latest; linking them is quadratic
TRAINABLE = ("osnet", "resnet50", "mgh", "pit")


def _splits(args: argparse.Namespace) -> list[Split]:
    from passerby_models.appearance.datasets import market, video

    read = {"ilids": video.read_ilids, "mars": video.read_mars, "market": market.read}[args.kind]
    return [split.among(args.people) for split in read(args.folder)]


def _trained(name: str, split: Split, args: argparse.Namespace, folder: Path) -> Path:
    import torch

    from passerby_models.appearance import backbones, supervised
    from passerby_models.descent import choose_device

    settings, backbone = settings_from(args), backbones.BACKBONES[name]
    device, library = choose_device(settings.device), Library(settings.cache, settings.weights)
    start = (
        library.obtain(backbone.start)
        if backbone.start
        else library.source_of(library.pick(Role.APPEARANCE, args.osnet))
    )
    torch.manual_seed(args.seed)
    encoder = backbones.started(name, (args.height, args.height // 2), start)
    recipe = replace(backbone.recipe, frames=args.frames)
    folder.mkdir(parents=True, exist_ok=True)
    if args.epochs != 0:
        recipe = replace(recipe, epochs=args.epochs or recipe.epochs)
        supervised.train(encoder, split.train, recipe, args.seed, folder / backbones.PROGRESS, device)
    return encoder.save(folder / backbones.TRAINED)


def _train(args: argparse.Namespace) -> None:
    if args.split >= len(splits := _splits(args)):
        raise PasserbyError(f"there is no split {args.split}: this data set has {len(splits)}, counted from 0")
    print(_trained(args.backbone, splits[args.split], args, args.out))


def _tables(args: argparse.Namespace) -> None:
    from passerby_models.evaluation import embedding_files, tables, trials

    if args.kind == "gaf-net":
        print(*tables.gaf_net(embedding_files.read(args.folder), False, args.gait_weight), sep="\n")
        return
    settings, splits = settings_from(args), _splits(args)
    encoders = {name: [name] * len(splits) for name in args.encoder or ([] if args.train else [_chosen(settings)])}
    for name in args.train or []:
        folders = [args.out / name / f"split{number}" for number in range(len(splits))]
        encoders[f"{name}, trained"] = [str(_trained(name, s, args, f)) for s, f in zip(splits, folders, strict=True)]
    if args.kind == "market":
        found = {name: trials.on_market(splits[0], own[0], settings) for name, own in encoders.items()}
        print(*tables.market(found), sep="\n")
    else:
        each = trials.on_video(splits, encoders, args.gait_encoder, settings, args.out / "poses")
        print(*tables.gaf_net(each, args.kind == "mars", args.gait_weight), sep="\n")


def _adapt(args: argparse.Namespace) -> None:
    from passerby.gallery.export import stored_crops
    from passerby_models.adaptation.adapt import adapt
    from passerby_models.appearance import backbones
    from passerby_models.appearance.datasets import market
    from passerby_models.descent import choose_device

    settings = settings_from(args)
    device, library = choose_device(settings.device), Library(settings.cache, settings.weights)
    if args.market:
        tracklets, confirmed, pinned = market.unlabelled(market.read(args.market)[0]), dict[str, int](), None
    else:
        tracklets, confirmed, pinned = stored_crops(settings.data, MAX_TRACKLETS)
    model = library.pick(Role.APPEARANCE, pinned if pinned and not settings.models else _chosen(settings))
    encoder = backbones.of(model, library.source_of(model))
    for line in adapt(encoder, tracklets, confirmed, args.epochs, args.seed, args.out, device):
        print(line, flush=True)


def _chosen(settings: Settings) -> str:
    return names_in(settings.models or "")[Role.APPEARANCE]


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("training; the same command again resumes it").add_argument
    add("--epochs", type=bounded(int, 0), help="0 gives the untrained start (default: the paper's)")
    add("--frames", type=bounded(int, 1), default=8, help="of each clip (default: 8)")
    add("--height", type=int, choices=(128, 256, 384), default=256, help="of the input (default: 256)")
    add(
        "--people", type=bounded(int, 2), metavar="N", help="use only the first N people for training, and for the test"
    )
    add("--osnet", default="osnet_x1_0", metavar="NAME", help="the model or file it starts from (default: osnet_x1_0)")
    add("--seed", type=SEED, default=0)
    add_settings(parser, "models", "weights", "cache", "device")


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add `train-appearance`, `tables` and `adapt`."""
    train = commands.add_parser("train-appearance", help="train an appearance backbone on a data set")
    add = train.add_argument
    add("backbone", choices=TRAINABLE)
    add("kind", choices=DATA_SETS)
    add("folder", type=Path, help="the data set, as published")
    add("--out", type=Path, required=True, metavar="DIR", help="for encoder.pt and the run's progress")
    add("--split", type=bounded(int, 0), default=0, help="of iLIDS-VID's ten, from 0")
    _add_training(train)
    train.set_defaults(run=_train)

    tables = commands.add_parser("tables", help="go from a data set's folder to GAF-Net's tables")
    add = tables.add_argument
    add("kind", choices=(*DATA_SETS, "gaf-net"), help="gaf-net is its authors' CSV files of vectors")
    add("folder", type=Path, help="the data set, as published")
    add("--out", type=Path, default=Path("tables"), metavar="DIR", help="for poses and training (default: tables)")
    add("--train", nargs="+", choices=TRAINABLE, metavar="BACKBONE", help="%(choices)s: train on each split first")
    add("--encoder", nargs="+", metavar="NAME", help="appearance models or files, as they are (default: the settings')")
    add("--gait-encoder", default="shipped", metavar="NAME", help="as for embed (default: shipped)")
    add("--gait-weight", type=float, metavar="SHARE", help="(default: the best on the test, as in the paper)")
    _add_training(tables)
    tables.set_defaults(run=_tables)

    adapt = commands.add_parser("adapt", help="fine-tune the appearance encoder on a site's tracklets, with no labels")
    add = adapt.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for encoder.pt, if it is better")
    add("--market", type=Path, metavar="FOLDER", help="take Market-1501's training split, unlabelled, for the site")
    add("--epochs", type=bounded(int, 1), default=12, help="(default: 12)")
    add("--seed", type=SEED, default=0)
    add_settings(adapt, "data", "models", "weights", "cache", "device")
    adapt.set_defaults(run=_adapt)
