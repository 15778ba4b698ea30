"""The time from moving a slider to the new episode being on screen, in the real window while a study is running.

It needs a display, such as `xvfb-run -s "-screen 0 1920x1200x24"`. The target is 100 ms.
"""

import os
from collections.abc import Callable
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QSize, QTimer
from PySide6.QtWidgets import QSlider

from app.inspect.knobs import KnobControl
from app.launch import make_application
from app.theme import theme
from app.views.registry import view_of
from app.views.viewport import Viewport
from app.window import Window
from evolution.studies.design import Design

PRESETS = ("wall-lexicase", "lander-es-lstm")
WINDOW = QSize(1366, 768)
MOVES = 40
REST = 0.1  # s between moves
FRAMES = 20


def wait_until(done: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=20)
    timer.timeout.connect(lambda: loop.quit() if done() else None)
    timer.start()
    loop.exec()


def rest(seconds: float) -> None:
    end = perf_counter() + seconds
    wait_until(lambda: perf_counter() > end)


def latency(viewport: Viewport, slider: QSlider, notch: int) -> float:
    """In ms, up to the end of the repaint that first shows the new episode, inspector tabs included."""
    loop, inspection = QEventLoop(), viewport.inspection

    def check() -> None:
        if inspection.replay and inspection.replay.case == inspection.case:
            loop.quit()

    viewport.painted.connect(check)
    began = perf_counter()
    slider.setValue(notch)
    loop.exec()
    ended = perf_counter()
    viewport.painted.disconnect(check)
    return 1000 * (ended - began)


def report(title: str, viewport: Viewport, controls: dict[str, KnobControl]) -> None:
    inspection, times = viewport.inspection, []
    wait_until(lambda: inspection.replay and not inspection.jobs.busy)
    assert inspection.controller
    slider = controls[view_of(inspection.controller.task).sliders[0]].findChild(QSlider)
    assert slider
    for notch in np.random.default_rng(0).permutation(np.arange(30, 30 + MOVES)).tolist():
        rest(REST)
        times.append(latency(viewport, slider, notch))
    median, high, worst = np.percentile(times, (50, 90, 100))
    print(f"{title:34} median {median:4.0f} ms, 90th percentile {high:4.0f} ms, worst {worst:4.0f} ms")


def report_frame(title: str, viewport: Viewport) -> None:
    began = process_time()
    for step in range(FRAMES):
        viewport.picture.image(viewport.size(), 10 * step)
    size = f"{viewport.width()}x{viewport.height()}"
    print(f"{title:34} {1000 * (process_time() - began) / FRAMES:.1f} ms of CPU for a frame of {size}")


def measure(preset: str) -> None:
    window = Window()
    window.resize(WINDOW)
    window.show()
    try:
        window.start(Design.load(preset).changed({"generations": 100_000}))
        preview, watching = window.watch.best.preview, window.watch.watching
        wait_until(lambda: preview.inspection.replay)
        report(f"{preset}, Watch", preview.viewport, preview.controls)
        assert preview.inspection.controller
        window.show_controller(preview.inspection.controller)
        report(f"{preset}, Inspect", window.inspect.viewport, window.inspect.perturb.controls)
        assert watching.running, "The study ended before the measurement did."
        watching.host.shutdown()
        report_frame(f"{preset}, painting", window.inspect.viewport)
    finally:
        window.shutdown()
        window.hide()


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["EVOYARD_STUDIES"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        _application = make_application()
        theme.apply(dark=False)
        for preset in PRESETS:
            measure(preset)


if __name__ == "__main__":
    main()
