"""A study's figures, tables and statistics. Each is worked out in the background when it is first looked at."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QSizePolicy, QStackedLayout, QWidget

import resources
from app.kit.busy_bar import BusyBar
from app.kit.forms.tests_dialog import TestsDialog
from app.kit.notice import Notice
from app.kit.theme import theme
from app.kit.widgets import button, column, empty_state, label, named, panel, plain, row
from app.pages.results.figure import Drawn, draw
from app.pages.results.saving import save_exhibit, save_report
from app.pages.results.sheet import Sheet
from app.pages.results.style_dialog import StyleDialog
from evolution.analysis.cohort import Memory
from evolution.analysis.content import Content, Exhibit, Options
from evolution.studies.creating import set_tests
from evolution.studies.design.named_tests import NamedTest
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from evolution.studies.style import Style, store_style, stored_style
from sim.errors import UserError
from sim.pluggable import require_plugins
from sim.workers import Workers

LIST_WIDTH = 30  # characters
REDRAW_MS = 150  # after the last resize
CATCH_UP_MS = 5000  # between looks at a growing study, which needs the cores more


@dataclass(frozen=True)
class Listing:
    """What can be shown of a study, as it stood at one moment."""

    title: str
    standing: str
    runs: list[RunInfo]
    tests: list[NamedTest]
    options: Options
    exhibits: list[Exhibit]
    made: dict[str, Content] = field(default_factory=dict)


def _list(path: Path, options: Options, memory: Memory, old: Listing | None, workers: Workers) -> Listing:
    from evolution.analysis.catalogue import exhibits_of, standing

    study = Study(path)
    runs, tests = study.runs(), study.tests()
    if old and (old.runs, old.tests, old.options) == (runs, tests, options):
        return old
    return Listing(study.title, standing(study), runs, tests, options, exhibits_of(study, options, memory))


def _require_own(path: Path, verb: str) -> None:
    if path.is_relative_to(resources.FOLDER):
        raise UserError(f"This study ships with Evoyard. Save a copy of it, and {verb} that.")


class ResultsPage(QWidget):
    """Call `shutdown` when done."""

    episode_chosen = Signal(object, object)  # a Controller and a Case

    def __init__(self, notice: Notice) -> None:
        super().__init__()
        self.notice = notice
        self.path: Path | None = None
        self.listing: Listing | None = None
        self._memory: Memory = {}
        self._style: Style | None = None  # as last chosen here; None is the study's own
        self._wanted = ""  # the key of the exhibit to show when the next listing is in
        self.title, self.heading, self.standing = label(role="heading"), label(role="heading"), label(role="hint")
        for line in (self.title, self.heading, self.standing):
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.smooth = named(QCheckBox("Smooth curves"), "Smooth curves", "A Savitzky-Golay filter: window 15, order 3")
        self.reference = named(
            QCheckBox("Reference engine"),
            "Reference engine",
            "Also score the champions on ODE, Gymnasium or MuJoCo. It is slow.",
        )
        self.paired = named(QCheckBox("Paired tests"), "Paired tests", "Compare replicates that share a seed")
        self.restyle = button(
            "Style…", self.ask_for_style, tip="Rename, reorder, recolour or hide treatments; size figures"
        )
        self.save = button(
            "Save…", self._save_exhibit, "save", "Save this figure for print, or its tables as CSV or LaTeX"
        )
        self.tests = button(
            "Further tests…", self.ask_for_tests, tip="Try the champions on other obstacles, heights and faults"
        )
        self.report = button("Save report…", self._save_report, "save", "Everything, as a web page", "primary")
        self.list = named(QListWidget(), "Figures and tables")
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFixedWidth(LIST_WIDTH * self.fontMetrics().horizontalAdvance("0"))
        self.sheet, self.working = Sheet(), BusyBar()
        self.jobs = self.working.jobs
        self._redraw = QTimer(self, singleShot=True, interval=REDRAW_MS)
        self._catch_up = QTimer(self, singleShot=True, interval=CATCH_UP_MS)

        names = column(self.title, self.standing, gap=0)
        top = row((names, 3), self.tests, self.restyle, self.report)
        side = column((self.list, 1), self.smooth, self.paired, self.reference, gap=6)
        card = panel(column(row((self.heading, 3), (self.working, 1), self.save), (self.sheet, 1), margin=12), "card")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty_state("No results yet", "Run or open a study, and its figures will appear here."))
        self._pages.addWidget(panel(column(top, (row(side, (card, 1)), 1), margin=12)))

        self.list.currentRowChanged.connect(self._choose)
        self.smooth.toggled.connect(self._relist)
        self.paired.toggled.connect(self._relist)
        self.reference.toggled.connect(self._relist)
        self.sheet.figure.chosen.connect(self.episode_chosen)
        self.sheet.resized.connect(self._redraw.start)
        theme.changed.connect(self._redraw.start)
        self._redraw.timeout.connect(self._fit)
        self._catch_up.timeout.connect(self._look_again)
        self.jobs.failed.connect(self._say)

    @property
    def exhibit(self) -> Exhibit | None:
        return self.listing.exhibits[self.list.currentRow()] if self.listing and self.list.currentRow() >= 0 else None

    def show_study(self, path: Path) -> None:
        """Call it again whenever the study has grown. The reader's place is kept."""
        if path != self.path:
            self.path, self.listing, self._memory, self._style = path, None, {}, None
            self.list.clear()
            self.title.setText(path.stem)
            self.standing.clear()
            self._say("Reading the study…")
            self._pages.setCurrentIndex(1)
            self._relist()
        elif not self._catch_up.isActive():
            self._catch_up.start(CATCH_UP_MS)

    def ask_for_tests(self) -> None:
        assert self.path
        with self.notice.catching():
            _require_own(self.path, "add tests to")
            study = Study(self.path)
            tasks = list(dict.fromkeys(map(study.test_task, study.treatment_names())))
            require_plugins(tasks[0])
            if TestsDialog(self, study.tests(), tasks, partial(set_tests, study)).ask():
                self._wanted = "transfer"
                self._say("Working it out…")
                self._relist()

    def ask_for_style(self) -> None:
        assert self.path
        with self.notice.catching():
            study = Study(self.path)
            if StyleDialog(self, study, self._style or stored_style(study), partial(self._keep_style, study)).ask():
                self._relist()

    def _keep_style(self, study: Study, style: Style) -> None:
        self._style = style
        try:
            _require_own(study.path, "keep a style in")
            store_style(study, style)
        except UserError as error:
            self.notice.say(f"The style applies until the study is closed, but is not saved in it. {error}")

    def shutdown(self) -> None:
        self.jobs.shutdown()

    def showEvent(self, event: object) -> None:
        self._catch_up.start(0)

    def _options(self) -> Options:
        return Options(self.reference.isChecked(), self.smooth.isChecked(), self.paired.isChecked(), self._style)

    def _look_again(self) -> None:
        if self.jobs.busy:
            self._catch_up.start(CATCH_UP_MS)
        elif self.isVisible():
            self._relist()

    def _relist(self) -> None:
        if self.path:
            self.jobs.submit(partial(_list, self.path, self._options(), self._memory, self.listing), self._show_listing)

    def _show_listing(self, listing: Listing) -> None:
        if listing is not self.listing:
            old, self.listing = self.listing and self.exhibit, listing
            self.title.setText(listing.title)
            self.standing.setText(listing.standing)
            keys, place = [exhibit.key for exhibit in listing.exhibits], self.list.verticalScrollBar().value()
            with QSignalBlocker(self.list):
                self.list.clear()
                for exhibit in listing.exhibits:
                    QListWidgetItem(exhibit.title, self.list).setToolTip(plain(exhibit.title))
                wanted, self._wanted = [key for key in (self._wanted, old and old.key) if key in keys], ""
                self.list.setCurrentRow(keys.index(wanted[0]) if wanted else 0)
            self.list.verticalScrollBar().setValue(place)
            self._enable()
        self._show_exhibit() if self.exhibit else self._say("No run has finished a generation yet.")

    def _choose(self) -> None:
        if self.listing:
            self._say("Working it out…")
            self._catch_up.start(CATCH_UP_MS)  # this choice may have cut a look at the study short
            self.sheet.verticalScrollBar().setValue(0)
            self._show_exhibit() if self.listing.options == self._options() else self._relist()

    def _show_exhibit(self) -> None:
        if not (self.listing and (exhibit := self.exhibit)):
            return
        self.heading.setText(exhibit.title)
        self.working.say("")
        made, shown = self.listing.made, self.sheet.figure.drawn
        if not (content := made.get(exhibit.key)):
            self.jobs.submit(exhibit.make, partial(self._keep, made, exhibit.key))
        elif not content.draw:
            self.jobs.cancel()
            self._show_content(content, None)
        elif content is not self.sheet.content or not shown or shown.format != self.sheet.format_for(content):
            form = self.sheet.format_for(content)
            self.jobs.submit(lambda _: draw(content, form), partial(self._show_content, content))

    def _keep(self, made: dict[str, Content], key: str, content: Content) -> None:
        made[key] = content
        self._show_exhibit()

    def _show_content(self, content: Content, drawn: Drawn | None) -> None:
        self.sheet.show_content(content, drawn)
        self._enable()

    def _fit(self) -> None:
        if self.jobs.busy:
            self._redraw.start()
        elif self.sheet.figure.drawn:
            self._show_exhibit()

    def _say(self, text: str) -> None:
        self.heading.setText(self.exhibit.title if self.exhibit else "")
        self.working.say("")
        self.sheet.say(text)
        self._enable()

    def _enable(self) -> None:
        content = self.sheet.content
        self.save.setEnabled(any(content is made for made in (self.listing.made if self.listing else {}).values()))
        self.restyle.setEnabled(self.listing is not None)
        self.report.setEnabled(self.exhibit is not None)
        self.tests.setEnabled(self.exhibit is not None)

    def _save_exhibit(self) -> None:
        if self.path and self.exhibit and self.sheet.content:
            save_exhibit(self, self.notice, self.sheet.content, f"{self.path.stem}-{self.exhibit.key}")

    def _save_report(self) -> None:
        if self.path:
            save_report(self, self.notice, self.path, self._options(), self._memory)
