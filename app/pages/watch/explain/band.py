"""One case's scores along a line, with the band of ties."""

import pyqtgraph as pg
from PySide6.QtWidgets import QSizePolicy

from app.kit.plotting import Plot, faded, pen
from app.kit.theme import theme
from app.pages.watch.explain.story import Generation, member_name
from evolution.analysis.content import with_unit
from evolution.runs.latest import SelectionEvent

MOST_NAMES = 20


class BandPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.invertY(True)
        self.band: pg.LinearRegionItem | None = None

    def show_stage(self, generation: Generation, event: SelectionEvent, stage: int) -> None:
        """Before the first case and after the last, it shows combined scores, which lexicase does not look at."""
        colours, population = theme.colours, generation.population
        axis = with_unit("Score", generation.unit)
        self.clear()
        self.band = None
        if 0 < stage <= len(event.steps):
            step = event.steps[stage - 1]
            self.set_names("The band of ties", axis)
            scores = step.scores
            looks = {member: (colours.bad, "x") if member in step.dropped else (colours.good, "o") for member in scores}
            edges = step.floor, max(scores.values())
            self.band = pg.LinearRegionItem(edges, brush=faded(colours.good, 0.2), pen=pen(colours.good), movable=False)
            self.band.setZValue(-1)
            self.addItem(self.band)
        else:
            self.set_names("Over all cases", axis)
            scores = {member: float(population.combined[member]) for member in event.pool}
            looks = dict.fromkeys(scores, (colours.muted, "o"))
            if stage:
                looks |= dict.fromkeys(event.tied, (colours.good, "o")) | {event.winner: (colours.accent, "star")}
        rows = {member: place for place, member in enumerate(event.pool)}
        few = len(rows) <= MOST_NAMES
        spots = [
            {"pos": (score, rows[member]), "brush": looks[member][0], "symbol": looks[member][1]}
            for member, score in scores.items()
        ]
        self.addItem(pg.ScatterPlotItem(spots, size=16 if few else 7, pen=None))
        self.getAxis("left").setTicks([[(place, member_name(member)) for member, place in rows.items()] * few])
        self.setYRange(-0.5, len(rows) - 0.5, padding=0)
        ends = [*scores.values(), *(self.band.getRegion() if self.band else ())]
        self.setXRange(min(ends), max(ends), padding=0.08)
