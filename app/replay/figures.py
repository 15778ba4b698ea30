"""Saves a tab's plots as they are shown: as a vector figure, or as a table."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from app.kit.theme import theme
from evolution.files import staged
from evolution.studies.export import write_csv

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]  # a header and rows
POINTS_PER_INCH = 72
MARGIN = 6  # px


def figure_parts(panel: QWidget) -> list[Any]:
    """Those of its widgets that are on show, and have a method `draw_figure(painter)`."""
    return [part for part in panel.findChildren(QWidget) if part.isVisible() and hasattr(part, "draw_figure")]


def vector_figure(panel: QWidget, suffix: str) -> bytes:
    """A PDF or an SVG file, of the size that the plots have on screen."""
    places = {part: QRect(part.mapTo(panel, QPoint()), part.size()) for part in figure_parts(panel)}
    whole, buffer, dots = QRect(), QBuffer(), panel.logicalDpiX()
    for place in places.values():
        whole |= place
    whole.adjust(-MARGIN, -MARGIN, MARGIN, MARGIN)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    page: QPdfWriter | QSvgGenerator
    if suffix == ".pdf":
        page, points = QPdfWriter(buffer), whole.size().toSizeF() * (POINTS_PER_INCH / dots)
        page.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        page.setPageMargins(QMarginsF())
    else:
        page = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the first that can clip
        page.setOutputDevice(buffer)
        page.setSize(whole.size())
        page.setViewBox(QRect(QPoint(), whole.size()))
    page.setResolution(dots)
    with QPainter(page) as painter:
        painter.translate(-whole.topLeft())
        painter.fillRect(whole, QColor(theme.colours.surface))
        for part, place in places.items():
            painter.save()
            painter.translate(place.topLeft())
            part.draw_figure(painter)
            painter.restore()
    return bytes(buffer.data().data())


def save_bytes(content: bytes, path: Path) -> None:
    with staged(path) as scratch:
        scratch.write_bytes(content)


def save_table(table: Table, path: Path) -> None:
    with staged(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, *table)
