"""The study file's tables, and transactions on them whose failures are messages."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from pydantic import ValidationError

from evolution.files import explained
from sim.errors import UserError

APPLICATION_ID = int.from_bytes(b"EVYD")
FORMAT = 1
BUSY_SECONDS = 60  # how long a reader and the writer wait for each other
MAX_BLOB_BYTES = 500_000_000

TABLES = (
    "CREATE TABLE about (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT",
    "CREATE TABLE treatments (name TEXT NOT NULL UNIQUE, settings TEXT NOT NULL, swept TEXT NOT NULL) STRICT",
    """CREATE TABLE runs (id INTEGER PRIMARY KEY, treatment TEXT NOT NULL, replicate INTEGER NOT NULL,
    seed INTEGER NOT NULL, stream INTEGER NOT NULL, target INTEGER NOT NULL, generations INTEGER NOT NULL,
    seconds REAL NOT NULL, status TEXT NOT NULL, error TEXT NOT NULL, origin TEXT NOT NULL,
    UNIQUE (treatment, replicate)) STRICT""",
    """CREATE TABLE environments (run INTEGER NOT NULL, first INTEGER NOT NULL, versions TEXT NOT NULL,
    PRIMARY KEY (run, first)) STRICT""",
    """CREATE TABLE metrics (run INTEGER NOT NULL, name TEXT NOT NULL, first INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (run, name, first)) STRICT""",
    """CREATE TABLE champions (run INTEGER NOT NULL, generation INTEGER NOT NULL, fitness REAL NOT NULL,
    success_rate REAL NOT NULL, leads INTEGER NOT NULL, genome BLOB NOT NULL, PRIMARY KEY (run, generation)) STRICT""",
    "CREATE TABLE checkpoints (run INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT",
    "CREATE TABLE finalists (run INTEGER PRIMARY KEY, genome BLOB NOT NULL) STRICT",
)

DAMAGED = "is damaged or incomplete. If it was copied or downloaded, fetch it again."
TROUBLES = {
    sqlite3.SQLITE_NOTADB: "is not an Evoyard study.",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. What was saved is safe: make room, then resume.",
    sqlite3.SQLITE_IOERR: "met a disk error, or a limit on space. What was saved is safe: check the disk, then resume.",
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is. Copy it to a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it exists, and the permissions on it and its folder.",
    sqlite3.SQLITE_BUSY: f"was kept locked by another program for {BUSY_SECONDS} s. Close that program and try again.",
}


class Damaged(Exception):
    """`reporting_damage` turns it into a message that names the file."""


def address_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a Windows share's goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else "file:////" + uri.removeprefix("file://")


@contextmanager
def connected(path: Path, mode: str, file: Path | None = None) -> Iterator[sqlite3.Connection]:
    """A connection that lasts for one transaction, so that any thread may use a study and none holds it open.

    `file` is opened in place of `path`. The journal is SQLite's default one, as WAL does not work on network drives.
    """
    address = f"{address_of((file or path).absolute())}?mode={mode}"
    with closing(sqlite3.connect(address, BUSY_SECONDS, uri=True)) as db:
        db.execute("BEGIN" if mode == "ro" else "BEGIN IMMEDIATE")
        _check_format(db, path, file or path)
        yield db
        db.commit()


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """It first undoes whatever a killed writer left half done."""
    with reporting_damage(path), connected(path, "rw") as db:
        yield db


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, Damaged, UnicodeDecodeError, ValidationError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise UserError(f"{path} {TROUBLES.get(code, DAMAGED)}") from error


@contextmanager
def first_transaction(scratch: Path, path: Path) -> Iterator[sqlite3.Connection]:
    """Make the tables in an empty file that is to become `path`."""
    with reporting_damage(path), closing(sqlite3.connect(scratch)) as db:
        db.execute("PRAGMA journal_mode = MEMORY")  # a file that is left unfinished is thrown away
        db.execute("BEGIN")
        for statement in (f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {FORMAT}", *TABLES):
            db.execute(statement)
        yield db
        db.commit()


def check_integrity(path: Path) -> None:
    """Writing to a damaged file could damage more of it. A read-only one is refused here too, before any work."""
    with writing(path) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged


def fingerprint(db: sqlite3.Connection) -> tuple[object, ...]:
    """It differs between two studies, and between two copies of one that have not got equally far."""
    design = db.execute("SELECT value FROM about WHERE key = 'design'").fetchone()
    totals = "count(*), total(id * generations), total(seconds), total(target), total(seed + stream)"
    return hash(design), *db.execute(f"SELECT {totals}, (SELECT count(*) FROM checkpoints) FROM runs").fetchone()


def is_study(path: Path) -> bool:
    """By its name or its first bytes. Closing a file frees this process's locks on it, so the name comes first."""
    if not path.is_file() or path.suffix.lower() == ".study":
        return path.is_file()
    with explained(path), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _check_format(db: sqlite3.Connection, path: Path, file: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise UserError(f"{path} is not an Evoyard study.")
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise UserError(f"{path} has format {found}, from a newer Evoyard; this one reads format {FORMAT}. Upgrade it.")
    (pages,), (page_size,) = db.execute("PRAGMA page_count").fetchone(), db.execute("PRAGMA page_size").fetchone()
    with explained(path):
        if file.stat().st_size < pages * page_size:  # SQLite itself misses a cut within the last page
            raise Damaged
    # Views and triggers are code, so the file may hold nothing but these tables.
    if {sql for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")} != set(TABLES):
        raise UserError(f"{path} has other tables than a study has. It is damaged, or another program changed it.")


def pack(data: bytes, level: int = 0) -> bytes:
    """Every blob is a zlib stream, for its checksum. Level 0 does not try to compress."""
    return zlib.compress(data, level)


def unpack(blob: bytes, limit: int = MAX_BLOB_BYTES) -> bytes:
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(blob, limit + 1)
    except (zlib.error, TypeError) as error:
        raise Damaged from error
    if not stream.eof or len(data) > limit:
        raise Damaged
    return data
