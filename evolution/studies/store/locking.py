"""A study has one writer at a time. The system frees the lock however its holder ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evolution.files import sweep
from sim.errors import UserError

PATIENCE = 0.5  # s: long enough for a reader that is only looking at the lock


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    if not path.absolute().parent.is_dir():
        raise UserError(f"{path} cannot be written, because the folder {path.parent} does not exist.")
    sweep(path.absolute().parent)
    lock = FileLock(_lock_path(path), thread_local=False)
    try:
        lock.acquire(PATIENCE)
    except Timeout:
        raise UserError(f"{path} is being written by another window or command. Stop that one first.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be written in that folder: {error.strerror or error}.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows will not remove an open file, and filelock removes it there
            _lock_path(path).unlink()
        lock.release()


def has_writer(path: Path) -> bool:
    """On POSIX the lock's file is only read. FileLock would create or empty it."""
    if not _lock_path(path).exists():
        return False
    try:
        if sys.platform == "win32":
            with FileLock(_lock_path(path), blocking=False):
                return False
        import fcntl

        with _lock_path(path).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return False
    except FileNotFoundError:
        return False
    except OSError:  # held, or another user's
        return True


def _lock_path(path: Path) -> Path:
    return Path(f"{path.resolve()}.lock")
