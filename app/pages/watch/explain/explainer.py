"""The selection explainer."""

from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStackedLayout, QTableView, QWidget

from app.kit.jobs import Jobs
from app.kit.numbers import NumberBox
from app.kit.theme import theme
from app.kit.widgets import button, column, icon_button, label, named, panel, row
from app.pages.watch.explain.band import BandPlot
from app.pages.watch.explain.story import Generation, last_stage, read_generation, tell
from app.pages.watch.explain.table import PoolTable
from evolution.runs.latest import SelectionEvent


class Explainer(QWidget):
    """Holds one generation still while its run goes on. Call `shutdown` when done."""

    episode_chosen = Signal(object, object)  # a Controller and a Case

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.generation: Generation | None = None
        self.stage = 0
        self.jobs = Jobs(self, cores=1)
        self._run: tuple[Path, int] | None = None
        self._model: PoolTable | None = None
        self.source = label(role="muted")
        self.source.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.number = named(NumberBox(1, 1, prefix="Event "), "Event", "Each event chooses one parent")
        self.tiebreak = button("Find a tiebreak", self._find_tiebreak, tip="Go to the next event that ends in one")
        self.latest = icon_button("reset", "Catch up with the run's latest generation", self._load)
        self.back = button("Back", lambda: self.show_stage(self.stage - 1), "left")
        self.next = button("Next", self._advance, "right", role="primary")
        self.heading, self.words = label(role="heading"), label(wrap=True)
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.words.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.table = named(QTableView(), "The pool's scores", "Double-click a score to replay its episode")
        self.table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setCornerButtonEnabled(False)
        self.table.verticalHeader().setMinimumWidth(self.fontMetrics().horizontalAdvance("#00  parent") + 12)
        cell = self.fontMetrics().size(0, "−0.00000\n✓")
        for header, least in (
            (self.table.horizontalHeader(), cell.width()),
            (self.table.verticalHeader(), cell.height()),
        ):
            header.setMinimumSectionSize(least + 6)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.plot = BandPlot()
        self.notice = label("Choose a run that uses lexicase selection.", "muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)

        top = row((self.source, 1), self.number, self.tiebreak, self.latest)
        telling = row((column(self.heading, self.words, gap=2), 1), self.back, self.next)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(panel(column(top, telling, (row((self.table, 8), (self.plot, 5)), 1), margin=8)))

        self.number.valueChanged.connect(lambda: self.show_stage(0))
        self.table.doubleClicked.connect(self._choose)
        self.jobs.failed.connect(self._say)
        theme.changed.connect(self._draw)

    @property
    def selection(self) -> SelectionEvent:
        assert self.generation
        return self.generation.events[round(self.number.value()) - 1]

    def show_run(self, path: Path, run_id: int) -> None:
        """Calling it again for the same run leaves the reader's place alone."""
        if (path, run_id) != self._run:
            self._run = path, run_id
            self.jobs.cancel()
            self._say("Reading the run…")
            if self.isVisible():
                self._load()
        elif self.isVisible() and not self.generation and not self.jobs.busy:
            self._load()

    def show_stage(self, stage: int) -> None:
        if self.generation:
            self.stage = max(0, min(stage, last_stage(self.selection)))
            self._draw()

    def shutdown(self) -> None:
        self.jobs.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        if not self.generation:
            self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.generation and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            (self.next if event.key() == Qt.Key.Key_Right else self.back).click()
        else:
            super().keyPressEvent(event)

    def _load(self) -> None:
        if run := self._run:
            self.jobs.submit(lambda _: read_generation(*run), self._show_generation)

    def _say(self, notice: str) -> None:
        self.generation = None
        self.notice.setText(notice)
        self._pages.setCurrentIndex(0)

    def _show_generation(self, generation: Generation) -> None:
        self.generation, events = generation, generation.events
        self.number.setMaximum(len(events))
        self.number.setSuffix(f" of {len(events):,}")
        ties = sum(bool(event.tied) for event in events)
        self.tiebreak.setEnabled(ties > 0)
        self.tiebreak.setText(f"Find a tiebreak ({ties:,})")
        self.source.setText(f"Generation {generation.population.generation:,} of {generation.run}")
        self._pages.setCurrentIndex(1)
        self.show_stage(0)

    def _draw(self) -> None:
        if not self.generation:
            return
        event = self.selection
        for line, text in zip((self.heading, self.words), tell(self.generation, event, self.stage), strict=True):
            line.setText(text)
        self.table.setModel(model := PoolTable(self.generation, event, self.stage))
        self._model = model  # a view does not keep its model alive
        self.table.scrollTo(model.index(0, max(0, min(self.stage, len(event.steps)) - 1)))
        self.plot.show_stage(self.generation, event, self.stage)
        self.back.setEnabled(self.stage > 0)
        self.next.setText("Next event" if self.stage == last_stage(event) else "Next")

    def _advance(self) -> None:
        if self.stage < last_stage(self.selection):
            self.show_stage(self.stage + 1)
        else:
            self.number.setValue(self.number.value() % self.number.maximum() + 1)

    def _find_tiebreak(self) -> None:
        assert self.generation
        tied = [number for number, event in enumerate(self.generation.events, 1) if event.tied]
        self.number.setValue(next((number for number in tied if number > self.number.value()), tied[0]))

    def _choose(self, index: QModelIndex) -> None:
        assert self.generation
        population, event = self.generation.population, self.selection
        member, case = event.pool[index.row()], event.order[index.column()]
        self.episode_chosen.emit(population.controllers[member], population.cases[case])
