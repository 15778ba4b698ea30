"""Draws a `Content` with Matplotlib, and remembers which episode lies behind each point and cell."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from math import ceil
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from numpy.typing import ArrayLike

from evolution.analysis.colours import Look
from evolution.analysis.content import Content
from evolution.analysis.fonts import legible
from evolution.studies.style import WIDTHS
from sim.cases import Case
from sim.controllers.controller import Controller

FONT_SIZE = 9  # pt, at which figures are designed
NARROW = 5.0  # inches: below this, half as many panels stand side by side
LETTER = 0.066  # inches across, on average
REACH = 0.09  # inches: how near the pointer must be to a point
LONGEST_NAME = 40  # characters
MARKERS = "osD^vP"
DASHES = ("-", "--", ":", "-.")
NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so that equal studies give equal files
_styling = Lock()  # Matplotlib's settings belong to the whole process


@dataclass(frozen=True)
class Target:
    """An episode that can be replayed."""

    text: str
    controller: Controller
    case: Case


class Canvas:
    def __init__(self, content: Content, look: Look, size: tuple[float, float] | None = None, dpi: float = 200) -> None:
        """`size` is in inches. By default it is fit to print, in the content's style."""
        assert content.draw
        self.look, self._colours = look, content.colours
        self._points: list[tuple[Axes, np.ndarray, Sequence[Target]]] = []
        self._cells: list[tuple[Axes, Callable[[float, float], Target]]] = []
        self._printed = size is None
        self._scale = 1.0 if size else content.style.font_size / FONT_SIZE
        width, height = size or (WIDTHS[content.style.width], content.height * max(1.0, self._scale))
        self.room = width / self._scale  # inches across, as they would be for the usual type
        self.narrow = self.room < NARROW
        with self._styled():
            self.figure = Figure((width, height), dpi, layout="constrained")
            content.draw(self)
            self._set_type()
            FigureCanvasAgg(self.figure)
            ConstrainedLayoutEngine().execute(self.figure)
            self.figure.set_layout_engine(None)  # laying out is most of the work, so it is done only once

    def style(self, number: int) -> dict[str, Any]:
        """The look of a study's `number`th treatment. When the colours run out, markers and dashes change."""
        cycle = number // len(self.look.series)
        return {
            "color": self._colours.get(number) or self.look.colour(number),
            "marker": MARKERS[cycle % 6],
            "linestyle": DASHES[cycle % 4],
        }

    def panels(self, count: int, across: int, **sharing: Any) -> list[Axes]:
        across = min(across, count)
        if self.narrow and across > 1:
            rows, across = ceil(count / across), across // 2
            self.figure.set_figheight(self.figure.get_figheight() * ceil(count / across) / rows)
            sharing.pop("width_ratios", None)
        grid = list(self.figure.subplots(ceil(count / across), across, squeeze=False, **sharing).flat)
        for index, spare in enumerate(grid[count:], count):
            spare.remove()
            grid[index - across].tick_params(labelbottom=True)
        return grid[:count]

    def legend(self, handles: Sequence[Artist], labels: Sequence[str], side: str, **look: Any) -> None:
        """On the "upper" or the "lower" side of the figure, which grows if the legend needs more than one line."""
        across = max(1, int(self.room / LETTER) // (max(map(len, labels)) + 8))
        lines = ceil(len(labels) / across)
        look |= {"loc": f"outside {side} center", "ncols": ceil(len(labels) / lines)}
        self.figure.legend(handles, labels, **look)
        if self._printed:
            self.figure.set_figheight(self.figure.get_figheight() + 0.18 * self._scale * (lines - 1) * self.narrow)

    def link_points(self, axes: Axes, x: ArrayLike, y: ArrayLike, targets: Sequence[Target]) -> None:
        self._points.append((axes, np.column_stack((x, y)), targets))

    def link_cells(self, axes: Axes, target_at: Callable[[float, float], Target]) -> None:
        self._cells.append((axes, target_at))

    @property
    def linked(self) -> bool:
        return bool(self._points or self._cells)

    def find(self, x: float, y: float) -> Target | None:
        """What lies at a place in the figure, given as shares of its width and height from the top left."""
        pixel = self.figure.transFigure.transform((x, 1 - y))
        for axes, target_at in self._cells:
            if axes.bbox.contains(*pixel):
                return target_at(*axes.transData.inverted().transform(pixel))
        nearest, found = REACH * self.figure.dpi, None
        for axes, points, targets in self._points:
            distances = np.nan_to_num(np.hypot(*(axes.transData.transform(points) - pixel).T), nan=np.inf)
            if axes.bbox.contains(*pixel) and distances.min() < nearest:
                nearest, found = distances.min(), targets[distances.argmin()]
        return found

    def pixels(self) -> np.ndarray:
        """(height, width, 4) bytes of RGBA."""
        with self._styled():
            agg = FigureCanvasAgg(self.figure)
            agg.draw()
            return np.array(agg.buffer_rgba())

    def file(self, form: str) -> bytes:
        """As "svg", "pdf" or "png"."""
        with self._styled(), BytesIO() as buffer:
            self.figure.savefig(buffer, format=form, metadata=NO_DATES.get(form))
            return buffer.getvalue()

    def _set_type(self) -> None:
        """Gives every text its size and, if it needs them, further fonts."""
        for axis in (axis for axes in self.figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_locator(), FixedLocator):  # names, which are set anew at each drawing
                names = [label.get_text() for label in axis.get_ticklabels()]
                if not all(map(str.isascii, names)):
                    axis.set_ticklabels([legible(name)[0] for name in names])
        if self._scale != 1:
            sizes = {text: text.get_fontsize() for text in self.figure.findobj(Text)}
            for text, size in sizes.items():
                text.set_fontsize(float(size) * self._scale)
        for text in self.figure.findobj(Text):
            if not text.get_text().isascii():
                shown, families = legible(text.get_text())
                text.set(text=shown, fontfamily=families)

    @contextmanager
    def _styled(self) -> Iterator[None]:
        look = self.look
        style: Any = {
            **dict.fromkeys(("figure.facecolor", "axes.facecolor"), look.surface),
            **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), look.text),
            **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), look.muted),
            **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
            **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), 8),
            **dict.fromkeys(("font.size", "axes.titlesize", "figure.labelsize"), FONT_SIZE),
            "axes.linewidth": 0.6,
            "lines.linewidth": 1.2,
            "axes.axisbelow": True,
            "axes.titlelocation": "left",
            "grid.color": look.grid,
            "grid.linewidth": 0.6,
            "axes.formatter.useoffset": False,
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "svg.hashsalt": "evoyard",
            "text.parse_math": False,
            "text.usetex": False,  # a $ in a name is a $
        }
        with _styling, matplotlib.rc_context(style):
            yield


def short(name: str) -> str:
    """A user's text as one line that fits beside an axis. Both ends stay, as a swept name ends in its values."""
    line = "".join(letter if letter.isprintable() else " " for letter in name)
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME // 2 - 3]}…{line[-LONGEST_NAME // 2 - 2 :]}"
