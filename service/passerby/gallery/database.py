"""The SQLite file that is the truth, opened by one writer at a time and brought up to this version."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import alembic.command
import alembic.config
import filelock
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, ColumnElement, Connection, create_engine, event, func, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from passerby.errors import ConflictError, StorageError
from passerby.gallery import schema

FILE = "gallery.db"
PRAGMAS = (
    "auto_vacuum = INCREMENTAL",  # so that expiry gives disk back
    "journal_mode = WAL",
    "synchronous = FULL",  # what is acknowledged survives a power cut
    "secure_delete = ON",  # deleted rows are overwritten with zeros
    "foreign_keys = ON",
    "temp_store = MEMORY",  # nothing biometric goes to the system's temporary folder
    "journal_size_limit = 8000000",
)
FEW_VALUES = 1000
DAMAGE, OBSTACLES = ("CORRUPT", "NOTADB"), ("FULL", "IOERR", "READONLY", "CANTOPEN", "BUSY")


def migrations() -> alembic.config.Config:
    config = alembic.config.Config()
    config.set_main_option("script_location", "passerby.gallery:migrations")
    return config


def claim(folder: Path) -> filelock.BaseFileLock:
    """Become the folder's only writer. The system frees the lock when the process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = filelock.FileLock(folder / "lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ConflictError(f"another Passerby server is using the data folder {folder}") from None
    return lock


class Database:
    """A `writer` claims the folder and migrates it."""

    def __init__(self, folder: Path, writer: bool = True) -> None:
        self.folder = folder
        self._claim = claim(folder) if writer else None
        self._writing = threading.RLock()
        if writer:
            (folder / FILE).touch(0o600)
        elif not (folder / FILE).is_file():
            raise StorageError(f"{folder} holds no gallery")
        url = URL.create("sqlite", database=str(folder / FILE))
        self._engine = create_engine(
            url, hide_parameters=True, connect_args={"check_same_thread": False}, max_overflow=-1
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._migrate(writer)
        except BaseException:
            self.close()
            raise

    def _migrate(self, writer: bool) -> None:
        config = migrations()
        known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
        with self.reading() as db:
            found = MigrationContext.configure(db).get_current_revision()
        if found and found not in known:
            raise ConflictError(
                f"{self.folder} was written by a newer Passerby (data format {found}): upgrade this one"
            )
        if writer and found != known[0]:
            with self.writing() as config.attributes["connection"]:
                alembic.command.upgrade(config, "head")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as db:
                db.exec_driver_sql(begin)
                yield db
        except DBAPIError as error:
            fault = getattr(error.orig, "sqlite_errorname", "").removeprefix("SQLITE_")
            if not fault.startswith(DAMAGE + OBSTACLES):
                raise
            advice = "; restore a backup" if fault.startswith(DAMAGE) else ""
            raise StorageError(f"the gallery cannot be used: {error.orig}{advice}") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which no writer waits for."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writing, self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def scrub(self) -> bool:
        """Empty the write-ahead log, which still holds what was deleted. False if a long read is in the way."""
        with self._writing, self._engine.connect() as db:
            try:
                db.connection.driver_connection.executescript("PRAGMA incremental_vacuum")  # type: ignore[union-attr]
                return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            except sqlite3.OperationalError, DBAPIError:
                return False

    def used_bytes(self) -> int:
        with self.reading() as db:
            pages, free, size = (
                db.exec_driver_sql(f"PRAGMA {name}").scalar_one()
                for name in ("page_count", "freelist_count", "page_size")
            )
        return int((pages - free) * size)

    def close(self) -> None:
        self._engine.dispose()
        if self._claim:
            self._claim.release()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, so that they cover reads and DDL too
    connection.create_function("casefold", 1, str.casefold, deterministic=True)  # SQLite's own knows only ASCII
    fresh = not connection.execute("PRAGMA page_count").fetchone()[0]
    for pragma in PRAGMAS[0 if fresh else 1 :]:  # setting auto_vacuum waits for the writer
        connection.execute(f"PRAGMA {pragma}")


def among(column: ColumnElement[Any], values: Sequence[Any] | set[Any]) -> ColumnElement[bool]:
    """IN, for more values than SQLite takes as parameters."""
    if len(values) <= FEW_VALUES:  # far quicker to build
        return column.in_(values)
    return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value").c.value))


def fact(db: Connection, name: str, default: Any = None) -> Any:
    value = db.scalar(select(schema.facts.c.value).where(schema.facts.c.name == name))
    return default if value is None else value


def set_fact(db: Connection, name: str, value: Any) -> None:
    db.execute(insert(schema.facts).prefix_with("OR REPLACE"), {"name": name, "value": value})
