"""Saving what is being inspected, and opening controllers and perturbations. Slow work is done in the background."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QInputDialog, QProgressBar, QSizePolicy, QWidget

from app.inspect.traces import save_traces
from app.inspect.video import FORMATS, FRAME_RATE, save_video
from app.jobs import Jobs
from app.views.viewport import Viewport
from app.widgets import icon_button, label, row, set_role
from evolution.studies.files import file_stem, staged, write_text
from evolution.studies.perturbations import read_case, save_case
from sim.controllers.controller import Controller
from sim.controllers.files import controller_to_json, read_controllers
from sim.errors import UserError
from sim.workers import Workers

PICTURE_SHARPNESS = 2
END_FRAMES = FRAME_RATE  # a video rests on its last step for so many


class Filing(QWidget):
    """The line that says how the last file fared. It does one thing at a time."""

    _frame_wanted = Signal(object, object)  # from the encoder's thread: a future, and the function that fulfils it

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self.viewport, self.inspection = viewport, viewport.inspection
        self.jobs = Jobs(self, cores=1)
        self.message = label(wrap=True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(maximum=100)
        self.dismiss = icon_button("close", "Cancel or dismiss", self._dismiss)
        self.setLayout(row((self.message, 2), (self.bar, 1), self.dismiss))
        self.hide()
        self._folder = Path()
        self.jobs.progress.connect(self._show_progress)
        self.jobs.failed.connect(self.complain)
        self._frame_wanted.connect(self._paint_frame)

    def save_picture(self) -> None:
        if path := self._ask_to_save("picture", "PNG image", ".png"):
            image = self.viewport.picture.image(self.viewport.size(), self.inspection.clock.step, PICTURE_SHARPNESS)
            self._save(path, lambda _: _save_image(image, path))

    def save_video(self, suffix: str) -> None:
        """The whole replay, at the speed and with the camera that it is shown with."""
        if not (path := self._ask_to_save("video", f"{suffix[1:].upper()} video", suffix)):
            return
        clock, chosen = self.inspection.clock, FORMATS[suffix]
        picture = replace(self.viewport.picture, scene=copy(self.viewport.picture.scene))
        steps = [*np.arange(0, clock.last, clock.speed / clock.time_step / FRAME_RATE).astype(int).tolist(), clock.last]
        clock.pause()

        def images(workers: Workers) -> Iterator[QImage]:
            assert workers.watch
            for index, step in enumerate(steps):
                frame, share = Future[QImage](), index / len(steps)
                workers.watch(share)
                self._frame_wanted.emit(frame, partial(picture.image, chosen.size, step, chosen.sharpness))
                yield from workers.gather([frame], partial(float, share)) * (END_FRAMES if step == steps[-1] else 1)

        self._save(path, lambda workers: save_video(images(workers), chosen, path))

    def save_traces(self) -> None:
        if (episode := self.inspection.episode) and (path := self._ask_to_save("traces", "CSV table", ".csv")):
            self._save(path, lambda _: save_traces(episode, path))

    def save_controller(self) -> None:
        if (controller := self.inspection.controller) and (path := self._ask_to_save("controller", "JSON", ".json")):
            self._save(path, lambda _: write_text(path, controller_to_json(controller)))

    def save_perturbation(self) -> None:
        case = self.inspection.case
        if path := self._ask_to_save("perturbation", "TOML", ".toml", "perturbation"):
            self._save(path, lambda _: save_case(case, path))

    def load_perturbation(self) -> None:
        if path := self._ask_to_open("a perturbation", "Perturbations (*.toml *.json)"):
            self._attempt(lambda: self.inspection.set_case(read_case(path)))

    def open_controller(self, then: Callable[[Controller], object]) -> None:
        if path := self._ask_to_open("a controller", "Controllers and populations (*.json *.txt)"):
            self._say(f"Reading {path.name}…", busy=True)
            self.jobs.submit(lambda _: read_controllers(path), partial(self._choose, then))

    def complain(self, problem: str) -> None:
        self._say(problem, "error")

    def _choose(self, then: Callable[[Controller], object], controllers: list[Controller]) -> None:
        names = [f"{number}. {controller.name}" for number, controller in enumerate(controllers, 1)]
        name, chosen = names[0], True
        self.hide()
        if len(names) > 1:
            name, chosen = QInputDialog.getItem(self, "Open a controller", "Which one?", names, editable=False)
        if chosen:
            self._attempt(lambda: then(controllers[names.index(name)]))

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
            self.hide()
        except UserError as error:
            self.complain(str(error))

    def _ask_to_save(self, what: str, kind: str, suffix: str, stem: str = "") -> Path | None:
        assert self.inspection.controller
        dialog = QFileDialog(self, f"Save the {what}", str(self._folder), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile((stem or file_stem(self.inspection.controller.name)) + suffix)
        return self._ask(dialog)

    def _ask_to_open(self, what: str, kinds: str) -> Path | None:
        dialog = QFileDialog(self, f"Open {what}", str(self._folder), f"{kinds};;All files (*)")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        return self._ask(dialog)

    def _ask(self, dialog: QFileDialog) -> Path | None:
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        self._folder = path.parent if path else self._folder
        return path

    def _save(self, path: Path, write: Callable[[Workers], object]) -> None:
        self._say(f"Saving {path.name}…", busy=True)
        self.jobs.submit(write, lambda _: self._say(f"Saved {path}", "good"))

    def _say(self, text: str, role: str = "", busy: bool = False) -> None:
        self.message.setText(text)
        set_role(self.message, role)
        self.bar.setValue(0)
        self.bar.setVisible(busy)
        self.show()

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(100 * share))

    def _dismiss(self) -> None:
        self.jobs.cancel()
        self.hide()

    def _paint_frame(self, frame: "Future[QImage]", paint: Callable[[], QImage]) -> None:
        """OpenGL belongs to the window's thread, which paints a frame between its other events."""
        try:
            frame.set_result(paint())
        except Exception as error:
            frame.set_exception(error)


def _save_image(image: QImage, path: Path) -> None:
    with staged(path) as scratch:
        if not image.save(str(scratch), "PNG"):  # type: ignore[call-overload]
            raise UserError(f"{path} could not be written.")
