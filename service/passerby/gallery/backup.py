"""A backup is one SQLite file, which carries the ledger of erasures inside it."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, delete, insert, inspect, select

from passerby.errors import ConflictError, PasserbyError, StorageError
from passerby.gallery.database import FILE, Database, claim, fact, set_fact
from passerby.gallery.ledger import Ledger, purge
from passerby.gallery.schema import NEXT_PERSON_ID, audit, facts, keys, sessions

ERASED = "erased"  # a fact
RESTORING = "restoring"  # a folder in the data folder


def _copy(source: Path, folder: Path) -> None:
    """One consistent snapshot, however the source changes meanwhile."""
    (folder / FILE).touch(0o600)
    try:
        with closing(sqlite3.connect(source)) as db, closing(sqlite3.connect(folder / FILE)) as copy:
            db.backup(copy)
            copy.execute(f"SELECT 1 FROM {facts.name}")
            if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise StorageError(f"{source} is damaged")
    except sqlite3.DatabaseError as error:
        raise StorageError(f"{source} cannot be copied as a gallery: {error}") from None


def _publish(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if os.name == "posix":  # the new name must survive a power cut too
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def back_up(folder: Path, target: Path) -> None:
    Database(folder, writer=False).close()
    if target.exists():
        raise ConflictError(f"{target} exists already")
    if not target.parent.is_dir():
        raise PasserbyError(f"{target.parent} is not a folder")
    with tempfile.TemporaryDirectory(prefix=f"{target.name}.partial-", dir=target.parent) as name:
        _copy(folder / FILE, scratch := Path(name))
        ledger = Ledger(folder)  # read last, so that it covers an erasure made during the copy
        with closing(Database(scratch)) as copy, copy.writing() as db:
            purge(db, ledger.people, ledger.tracklets)
            db.execute(delete(sessions))
            set_fact(db, ERASED, [sorted(ledger.people), sorted(ledger.tracklets)])
        with closing(sqlite3.connect(scratch / FILE)) as finished:
            finished.execute("PRAGMA journal_mode = DELETE")  # so that it can be read where nothing can be written
        _publish(scratch / FILE, target)


def restore(source: Path, folder: Path) -> bool:
    """Until the last step the gallery is untouched. False if there was one, and it could not be read."""
    if not source.is_file():
        raise PasserbyError(f"{source}: no such file")
    lock, scratch = claim(folder), folder / RESTORING
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # of a restore that was killed
        scratch.mkdir(0o700)
        _copy(source, scratch)
        try:
            copy = Database(scratch)
        except ConflictError:
            raise ConflictError(f"{source} was written by a newer Passerby: upgrade this one") from None
        with closing(copy), copy.writing() as db:
            ledger, (people, tracklets) = Ledger(folder), fact(db, ERASED, [[], []])
            ledger.record(set(people) - ledger.people, set(tracklets) - ledger.tracklets)
            purge(db, ledger.people, ledger.tracklets)
            carried = not (folder / FILE).exists() or _carry_forward(folder, db)
        for suffix in ("-wal", "-shm"):
            (folder / f"{FILE}{suffix}").unlink(missing_ok=True)
        _publish(scratch / FILE, folder / FILE)
        return carried
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


def _carry_forward(folder: Path, db: Connection) -> bool:
    """What must not go back in time, if the present gallery can still be read: ids, revocations and the audit log."""
    with (
        suppress(StorageError, ConflictError),  # it is damaged, or a newer version's
        closing(Database(folder, writer=False)) as present,
        present.reading() as now,
    ):
        if not inspect(now).has_table(facts.name):
            return False
        set_fact(db, NEXT_PERSON_ID, max(fact(side, NEXT_PERSON_ID, 1) for side in (db, now)))
        for name, last in now.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all():
            raised = db.exec_driver_sql("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name))
            if not raised.rowcount:
                db.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
        for table, query in ((keys, select(keys).where(keys.c.revoked_s.is_not(None))), (audit, select(audit))):
            for rows in now.execute(query).mappings().partitions(1000):
                db.execute(insert(table).prefix_with("OR REPLACE"), list(map(dict, rows)))
        return True
    return False
