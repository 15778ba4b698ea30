"""The episode's measures, beside its ghost's and its rival's."""

from math import floor, isfinite, log10

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from app.kit.theme import theme
from app.kit.widgets import Line, column, configured, panel, plain
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel
from app.replay.scene import SERIES
from sim.results import Replay
from sim.task import Task

TILE_WIDTH = 19  # characters


class Tile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.value, self.ghost, self.rival = Line("hint"), Line("heading"), Line("hint"), Line("hint")
        self.setLayout(column(self.name, self.value, self.ghost, self.rival, gap=0))


class MeasuresPanel(Panel):
    title = "Measures"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.tiles: dict[str, Tile] = {}
        self._grid = configured(QGridLayout(), spacing=10)
        self._columns = 0
        self._scroll = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(panel(column(self._grid, None, margin=6)))
        self.setLayout(column(self._scroll, margin=4))

    def clear(self) -> None:
        self._scroll.setVisible(self.inspection.episode is not None)

    def draw(self, episode: Episode) -> None:
        measures, subjects = episode.controller.task.measures, self._subjects()
        if list(measures) != list(self.tiles):
            for tile in self.tiles.values():
                tile.hide()
                tile.deleteLater()
            self.tiles, self._columns = {name: Tile() for name in measures}, 0
            self._arrange()
        for (name, measure), tile in zip(measures.items(), self.tiles.values(), strict=True):
            tile.name.setText(name)
            tile.rival.setStyleSheet(f"color: {theme.series(SERIES[1])}" if "rival" in subjects else "")
            for who, line in (("episode", tile.value), ("ghost", tile.ghost), ("rival", tile.rival)):
                value = _measured(*subjects[who], name) if who in subjects else None
                line.setVisible(who in subjects)
                line.setText(f"{who * (line is not tile.value)} {_rounded(value)} {measure.unit}")
            for line in (tile.name, tile.value):
                line.setToolTip(plain(f"{name}: {measure.help}".rstrip(": ")))

    def table(self) -> Table:
        assert self.inspection.controller
        subjects, measures = self._subjects(), self.inspection.controller.task.measures
        rows = [(name, m.unit, *(_measured(*each, name) for each in subjects.values())) for name, m in measures.items()]
        return ("measure", "unit", *subjects), rows

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _subjects(self) -> dict[str, tuple[Task, Replay]]:
        own, *rivals = self.inspection.episodes
        found = {"episode": (own.controller.task, own.replay)}
        found |= {"ghost": (own.controller.task, own.ghost)} if own.ghost else {}
        return found | ({"rival": (rivals[0].controller.task, rivals[0].replay)} if rivals else {})

    def _arrange(self) -> None:
        columns = max(1, self.width() // (TILE_WIDTH * self.fontMetrics().horizontalAdvance("0")))
        if columns != self._columns:
            self._columns = columns
            for index in range(max(columns, self._grid.columnCount())):
                self._grid.setColumnStretch(index, index < columns)
            for index, tile in enumerate(self.tiles.values()):
                self._grid.addWidget(tile, *divmod(index, columns))


def _measured(task: Task, replay: Replay, name: str) -> float | None:
    """Another robot may have other feet."""
    return float(task.measured(replay, name)) if name in task.measures else None


def _rounded(value: float | None) -> str:
    """To three figures, or to the unit."""
    if value is None or not isfinite(value):
        return "–"
    places = min(max(2 - floor(log10(abs(value))), 0), 4) if value % 1 else 0
    return f"{value:z,.{places}f}".replace("-", "−")
