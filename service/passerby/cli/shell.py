"""What every command shares: settings as flags, and failures as one line."""

import argparse
import logging
import os
import sys
from pathlib import Path

from passerby.config import Settings, load_settings
from passerby.errors import PasserbyError

EXTRA_OF_MODULE = {
    **dict.fromkeys(("onnxruntime", "faiss"), "the `cpu` or `gpu` extra: install passerby[cpu]"),
    **dict.fromkeys(
        ("torch", "onnx", "ultralytics", "optuna", "sklearn", "catboost", "matplotlib"),
        "the `models` extra: install passerby[models]",
    ),
}


def add_settings(parser: argparse.ArgumentParser, *names: str) -> None:
    group = parser.add_argument_group("settings (also PASSERBY_NAME variables)")
    group.add_argument("--config", type=Path, metavar="FILE", help="a YAML file of settings")
    for name in names:
        field = Settings.model_fields[name]
        default = "" if field.default is None else f" (default: {field.default})".replace("%", "%%")
        group.add_argument(f"--{name.replace('_', '-')}", metavar="VALUE", help=f"{field.description}{default}")


def settings_from(args: argparse.Namespace) -> Settings:
    flags = {name: value for name, value in vars(args).items() if name in Settings.model_fields}
    return load_settings(flags, os.environ, args.config)


def run_command(parser: argparse.ArgumentParser) -> None:
    parser.suggest_on_error = True
    args = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("passerby").setLevel(logging.INFO)
    try:
        args.run(args)
    except PasserbyError as error:
        sys.exit(f"{parser.prog}: {error}")
    except OSError as error:
        sys.exit(f"{parser.prog}: {error.filename}: {error.strerror}" if error.filename else f"{parser.prog}: {error}")
    except ModuleNotFoundError as error:
        if error.name not in EXTRA_OF_MODULE:
            raise
        sys.exit(f"{parser.prog}: this needs {EXTRA_OF_MODULE[error.name]}")
    except KeyboardInterrupt:
        sys.exit(130)
