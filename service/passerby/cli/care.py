"""passerby backup, and passerby restore"""

import argparse

from passerby.cli.shell import settings_from
from passerby.gallery import backup as files


def backup(args: argparse.Namespace) -> None:
    files.back_up(settings_from(args).data, args.file)
    print(f"Wrote {args.file}. It holds biometric data and camera passwords: keep it encrypted.")


def restore(args: argparse.Namespace) -> None:
    data = settings_from(args).data
    carried = files.restore(args.file, data)
    print(f"Restored {data} from {args.file}.")
    if not carried:
        print("The gallery that it replaces could not be read: revoke again any key that was revoked since the backup.")
