"""Reading a study never writes to it, and gives one whole state even on a mount that shares no locks."""

import shutil
import sqlite3
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep, time
from typing import TypeVar

from evolution.files import explained
from evolution.studies.store.database import BUSY_SECONDS, connected, reporting_damage
from sim.errors import UserError

T = TypeVar("T")
PAUSE = 0.01  # s between tries
LONGEST_COMMIT = 0.5  # s, after which a journal is taken to be a killed writer's


def read(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    """The result of `work`, which is done again if the file changed under it."""
    began = monotonic()
    while monotonic() - began < BUSY_SECONDS:
        before = _stamp(path)
        try:
            with reporting_damage(path):
                found = _attempt(path, work, waited=monotonic() - began)
        except Exception:
            if _stamp(path) == before:
                raise
        else:
            if found and _stamp(path) == before:
                return found[0]
        sleep(PAUSE)
    raise UserError(f"{path} kept changing for {BUSY_SECONDS} s while it was being read. Try again.")


def _attempt(path: Path, work: Callable[[sqlite3.Connection], T], waited: float) -> tuple[T] | None:
    """None if a commit seems to be under way."""
    try:
        with connected(path, "ro") as db:
            return (work(db),)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_READONLY_ROLLBACK:
            raise
    if not (journal := _stamp(_journal(path))) or max(waited, time() - journal[-1] / 1e9) < LONGEST_COMMIT:
        return None
    with connected(path, "ro", Path(_mended_copy(path, (_stamp(path), journal)).name, "study")) as db:
        return (work(db),)


@lru_cache(maxsize=2)
def _mended_copy(path: Path, stamps: object) -> TemporaryDirectory[str]:
    """The half-done commit is undone in a copy, which goes when it is no longer cached."""
    folder = TemporaryDirectory(prefix="evoyard-", ignore_cleanup_errors=True)
    copy = Path(folder.name, "study")
    with explained(path):
        shutil.copyfile(path, copy)
        if _journal(path).exists():
            shutil.copyfile(_journal(path), _journal(copy))
    with connected(path, "rw", copy):
        return folder


def _journal(path: Path) -> Path:
    return Path(f"{path.resolve()}-journal")


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns
