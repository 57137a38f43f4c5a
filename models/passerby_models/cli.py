"""The passerby-models command."""

import argparse
import shutil
from pathlib import Path

from passerby.cli.shell import add_settings, run_command, settings_from
from passerby.inference.library import Library
from passerby_models.appearance import commands as appearance
from passerby_models.gait import commands as gait


def _export(args: argparse.Namespace) -> None:
    settings = settings_from(args)
    library = Library(settings.cache, settings.weights)
    if args.files:
        from passerby_models.export.recipes import export

        for source in args.files:
            print(export(source, args.out or library.exports))
        return
    for made in library.provide(settings.models or "standard").values():
        for path in made.files if args.out and args.out.resolve() != made.path.parent.resolve() else ():
            args.out.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, args.out)
        print((args.out or made.path.parent) / made.path.name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="passerby-models", description="Export, train and evaluate models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    export = commands.add_parser("export", help="download the chosen models and export them to ONNX")
    export.add_argument("files", nargs="*", type=Path, help="export these weight files in place of the chosen models")
    export.add_argument("--out", type=Path, metavar="DIR", help="a folder to use as PASSERBY_WEIGHTS on another host")
    add_settings(export, "models", "weights", "cache")
    export.set_defaults(run=_export)
    gait.add_commands(commands)
    appearance.add_commands(commands)
    run_command(parser)
