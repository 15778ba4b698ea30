"""The first page: a shipped champion on the move, beside the demos, controllers and studies that ship with Evoyard."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

import resources
from app.kit import preferences
from app.kit.jobs import Jobs
from app.kit.notice import Notice
from app.kit.theme import theme
from app.kit.widgets import GAP, column, configured, label, menu_text, panel, plain, row
from app.replay.best import Best
from evolution.files import read_document
from evolution.papers import PAPERS
from evolution.studies.design.design import Design, preset_names, preset_path
from evolution.studies.evaluation import champion_names, load_controllers
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.task import Task

RESULTS = resources.FOLDER / "results"
LONGEST_TITLE = 60  # characters
MAPS = ("lander-map", "wall-map")
SKILL = ("ace", "half", "random")  # words in champions' names, in the order that they are listed


class Tile(QPushButton):
    """A button with an icon, a title and a sentence."""

    def __init__(self, icon: str, title: str, text: str, act: Callable[[], object]) -> None:
        super().__init__()
        configured(self, accessibleName=title, accessibleDescription=text)
        self._icon, self._picture = icon, label()
        words = column(label(title, "heading", wrap=True), label(text, "muted", wrap=True), gap=2)
        self._content = row(self._picture, (words, 1), margin=10, gap=12)
        self.setLayout(self._content)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: act())
        self._paint_icon()
        theme.changed.connect(self._paint_icon)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()

    def _paint_icon(self) -> None:
        self._picture.setPixmap(theme.icon(self._icon, theme.colours.accent).pixmap(26))


class Gallery(QWidget):
    start_asked = Signal(Design)
    open_asked = Signal(Path, str)  # a study, and the page for it
    build_asked = Signal()

    def __init__(self, notice: Notice) -> None:
        super().__init__()
        self._notice = notice
        self.stage = Best("Loading…")
        self.demos = {name: self._demo(name) for name in _by_paper(preset_names()) if name.endswith("-demo")}
        self.maps = {name: self._demo(name) for name in preset_names() if name in MAPS}
        shipped = sorted(path.stem for path in RESULTS.glob("*.study"))
        self.studies = {name: self._study(RESULTS / f"{name}.study") for name in _by_paper(shipped)}
        self.champions: dict[str, QPushButton] = {}
        grid, group = configured(QGridLayout(), spacing=6), QButtonGroup(self)
        # Every other champion's name begins with its task's.
        titles = {name: f"{kind}-{name}" for kind, task in Task.members().items() for name in task.named_controllers}
        names = {titles.get(name, name): name for name in sorted(champion_names(), key=_skill)}
        for across, paper in enumerate(sorted({_paper(title) for title in names})):
            for down, title in enumerate(title for title in names if _paper(title) == paper):
                chip = configured(QPushButton(menu_text(title.replace("-", " ").capitalize())), checkable=True)
                self.champions[name := names[title]] = chip
                chip.toggled.connect(partial(self._show_champion, name))
                group.addButton(chip)
                grid.addWidget(chip, down, across)

        shelf = column(
            label("Evoyard", "title"), label("Evolve robot controllers, and find out how they work.", "muted")
        )
        self.unfinished: Tile | None = None
        self._unfinished = column()
        self.jobs = Jobs(self, cores=1)
        shelf.addLayout(self._unfinished)
        advice = "Give a trunk any number of legs, or open an MJCF or URDF file, and evolve its gait."
        self.build = Tile("build", "Build your own robot", advice, self.build_asked.emit)
        for heading, items in (
            ("Watch one evolve", [*self.demos.values(), self.build]),
            ("Meet a controller", [panel(grid)]),
            ("Map every way to behave", list(self.maps.values())),
            ("See the papers reproduced", list(self.studies.values())),
        ):
            if items:
                shelf.addSpacing(8)
                shelf.addLayout(column(label(heading, "heading"), *items, gap=6))
        shelf.addStretch()
        grid.setContentsMargins(0, 0, 0, 0)
        self._scroll = scroll = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        scroll.setWidget(panel(shelf))
        self.setLayout(row((scroll, 2), (self.stage, 3), margin=12, gap=12))
        self.stage.jobs.failed.connect(notice.complain)
        self._fit_shelf()
        self._refit = QTimer(self, singleShot=True, interval=0)  # once its buttons have the new type
        self._refit.timeout.connect(self._fit_shelf)
        theme.changed.connect(self._refit.start)

    def show_first_champion(self) -> None:
        if not self.stage.controller:
            next(iter(self.champions.values())).setChecked(True)

    def offer_unfinished(self, running: Path | None) -> None:
        self.jobs.submit(lambda _: _unfinished(running), self._show_unfinished)

    def shutdown(self) -> None:
        self.jobs.shutdown()
        self.stage.shutdown()

    def _show_unfinished(self, found: tuple[Path, str, float] | None) -> None:
        if self.unfinished:
            self.unfinished.hide()
            self.unfinished.deleteLater()
            self.unfinished = None
        if found:
            path, title, share = found
            text = f"{shorten(title, LONGEST_TITLE, placeholder='…')} is {int(100 * share)}% done."
            self.unfinished = Tile(
                "watch", "Carry on with your study", text, lambda: self.open_asked.emit(path, "watch")
            )
            self.unfinished.setToolTip(plain(str(path)))
            self._unfinished.addWidget(self.unfinished)

    def _fit_shelf(self) -> None:
        """It never scrolls sideways."""
        shelf, bar = self._scroll.widget(), self._scroll.verticalScrollBar()
        assert shelf
        self._scroll.setMinimumWidth(shelf.minimumSizeHint().width() + bar.sizeHint().width() + GAP)

    def _demo(self, name: str) -> Tile:
        table = read_document(preset_path(name))  # a whole design takes longer to check, and this page is the first
        return Tile("play", table["title"], table["description"], lambda: self.start_asked.emit(Design.load(name)))

    def _study(self, path: Path) -> Tile:
        study = Study(path)
        return Tile("results", study.title, study.description, lambda: self.open_asked.emit(path, "results"))

    def _show_champion(self, name: str, chosen: bool) -> None:
        def show(controllers: list[Controller]) -> None:
            self.stage.show_controller(controllers[0].task.title, controllers[0])

        if chosen:
            self.stage.jobs.submit(lambda _: load_controllers(name), show)


def _by_paper(names: Iterable[str]) -> list[str]:
    return sorted(names, key=_paper)


def _paper(name: str) -> int:
    """Whatever belongs to no paper comes last."""
    return next((index for index, paper in enumerate(PAPERS) if name.startswith(paper.task)), len(PAPERS))


def _unfinished(running: Path | None) -> tuple[Path, str, float] | None:
    """The latest study that has generations to go: its file, its title and the share that is done."""
    for path in preferences.recent_files():
        if path.suffix == ".study" and path != running and path.parent != RESULTS:
            with suppress(UserError):
                runs = (study := Study(path)).runs()
                if any(run.status not in (Status.DONE, Status.CANCELLED, Status.FAILED) for run in runs):
                    return path, study.title, sum(run.generations for run in runs) / sum(run.target for run in runs)
    return None


def _skill(name: str) -> tuple[float, str]:
    return next((rank for rank, word in enumerate(SKILL) if word in name), 0.5), name
