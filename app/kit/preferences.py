"""What the window remembers between launches, and where it keeps new studies."""

import os
from datetime import date
from itertools import count
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import QSettings

from evolution.files import explained, file_stem
from sim.workers import limit_cores

MAX_RECENT = 10


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "evoyard", "window")


def studies_folder() -> Path:
    return Path(os.environ.get("EVOYARD_STUDIES") or user_documents_path() / "Evoyard").absolute()


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    """A name that nothing in the folder has yet."""
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        return next(path for path in names if not os.path.lexists(path))


def new_study_path(title: str) -> Path:
    return unused(studies_folder(), f"{date.today()}-{file_stem(title)}", ".study")


def last_folder() -> Path:
    folders = Path(str(store().value("folder", studies_folder()))), studies_folder()
    return next((folder for folder in folders if folder.is_dir()), Path.home())


def set_last_folder(folder: Path) -> None:
    store().setValue("folder", str(folder))


def recent_files() -> list[Path]:
    return [Path(name) for name in store().value("recent", [], list)]  # type: ignore[attr-defined]


def add_recent(path: Path) -> None:
    newest_first = dict.fromkeys([path.absolute(), *recent_files()])
    store().setValue("recent", [str(each) for each in newest_first][:MAX_RECENT])


def cores() -> int:
    """The most that the window may use. 0 means all."""
    return max(0, int(store().value("cores", 0, int)))  # type: ignore[call-overload]


def set_cores(count: int) -> None:
    store().setValue("cores", count)
    limit_cores(count)
