"""Saves what is being inspected, and opens controllers and perturbations. Slow work is done in the background."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from copy import copy
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from app.kit import dialogs
from app.kit.notice import Notice
from app.kit.picking import pick_controller
from app.replay.figures import save_bytes, save_table, vector_figure
from app.replay.panel import Panel
from app.replay.video import FORMATS, FRAME_RATE, save_video
from app.replay.viewport import Viewport
from evolution.analysis.traces import save_traces
from evolution.files import file_stem, staged
from evolution.studies.export import save_controller
from evolution.studies.perturbations import read_case, save_case
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.errors import UserError
from sim.workers import Workers

PICTURE_SHARPNESS = 2
END_HOLD = 1.0  # s for which a video rests on its last step


class ReplayFiles(QObject):
    _frame_wanted = Signal(object, object)  # from the encoder's thread: a future, and the function that fulfils it

    def __init__(self, viewport: Viewport, notice: Notice) -> None:
        super().__init__(viewport)
        self.viewport, self.inspection, self.notice = viewport, viewport.inspection, notice
        self.facts = False  # whether pictures and videos give the time, the obstacle and the changes
        self._frame_wanted.connect(self._paint_frame)

    def save_picture(self) -> None:
        picture = replace(self.viewport.picture, facts=self.facts)
        image = picture.image(self.viewport.size(), self.inspection.clock.step, PICTURE_SHARPNESS)
        self._save("picture", ".png", lambda path, _: _save_image(image, path))

    def save_video(self, suffix: str) -> None:
        """The whole replay, at the speed and with the camera that it is shown with."""
        clock, chosen = self.inspection.clock, FORMATS[suffix]
        picture = replace(self.viewport.picture, scene=copy(self.viewport.picture.scene), facts=self.facts)
        pace = clock.speed / clock.time_step  # steps a second
        stride = max(1, round(pace / FRAME_RATE))
        steps, rate = [*range(0, clock.last, stride), clock.last], pace / stride
        held = ceil(END_HOLD * rate)
        clock.pause()

        def images(workers: Workers) -> Iterator[QImage]:
            assert workers.watch
            for index, step in enumerate(steps):
                frame, share = Future[QImage](), (index + 1) / len(steps)
                workers.watch(share)
                self._frame_wanted.emit(frame, partial(picture.image, chosen.size, step, chosen.sharpness))
                yield from workers.gather([frame], partial(float, share)) * (held if step == steps[-1] else 1)

        self._save("video", suffix, lambda path, workers: save_video(images(workers), chosen, path, rate))

    def save_traces(self) -> None:
        if episode := self.inspection.episode:
            self._save("traces", ".csv", lambda path, _: save_traces(episode.controller.task, episode.replay, path))

    def save_plots(self, panel: Panel, suffix: str) -> None:
        """As a PDF or SVG figure, or as a CSV table."""
        assert self.inspection.controller
        stem = file_stem(f"{self.inspection.controller.name} {panel.title}")
        if not panel.ready:
            self.notice.complain(f"The {panel.title} tab has nothing to save yet.")
        elif suffix == ".csv":
            table = panel.table()
            self._save("data", suffix, lambda path, _: save_table(table, path), stem)
        else:
            content = vector_figure(panel, suffix)
            self._save("figure", suffix, lambda path, _: save_bytes(content, path), stem)

    def save_controller(self) -> None:
        if controller := self.inspection.controller:
            self._save("controller", ".json", lambda path, _: save_controller(controller, path, overwrite=True))

    def save_perturbation(self) -> None:
        case = self.inspection.case
        self._save("perturbation", ".toml", lambda path, _: save_case(case, path), stem="perturbation")

    def open_perturbation(self) -> None:
        if path := dialogs.ask_to_open(self.viewport, "Open a perturbation", "Perturbations (*.toml *.json)"):
            self.notice.work(f"Opening {path.name}", lambda _: read_case(path), self.inspection.set_case)

    def open_controller(self, then: Callable[[Controller], object]) -> None:
        def pick(title: str, controllers: list[Controller]) -> None:
            if controller := pick_controller(self.viewport, title, controllers):
                then(controller)

        if path := dialogs.ask_to_open(self.viewport, "Open a controller", "Controllers (*.json *.txt)"):
            self.notice.work(f"Opening {path.name}", lambda _: read_controllers(path), partial(pick, path.name))

    def _save(self, what: str, suffix: str, write: Callable[[Path, Workers], object], stem: str = "") -> None:
        assert self.inspection.controller
        name = (stem or file_stem(self.inspection.controller.name)) + suffix
        if path := dialogs.ask_to_save(self.viewport, f"Save the {what}", f"{suffix[1:].upper()} (*{suffix})", name):
            self.notice.work(f"Saving {path.name}", partial(write, path), lambda _: self.notice.say(f"Saved {path}"))

    def _paint_frame(self, frame: Future[QImage], paint: Callable[[], QImage]) -> None:
        """OpenGL belongs to the window's thread, which paints a frame between its other events."""
        try:
            frame.set_result(paint())
        except Exception as error:
            frame.set_exception(error)


def _save_image(image: QImage, path: Path) -> None:
    with staged(path) as scratch:
        if not image.save(str(scratch), "PNG"):  # type: ignore[call-overload]
            raise UserError(f"{path} could not be written.")
