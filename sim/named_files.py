"""Where the files that settings name are looked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sim.errors import UserError

_folder: ContextVar[Path | None] = ContextVar("folder", default=Path())


@contextmanager
def files_relative_to(folder: Path | None) -> Iterator[None]:
    """None is for settings that were stored, which must be whole in themselves."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def named_path(name: str) -> Path:
    if (folder := _folder.get()) is None:
        raise UserError(f'"{name}" is another file, which a study or a controller may not name.')
    return folder / Path(name).expanduser()
