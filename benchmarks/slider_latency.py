"""The time from moving a slider to the new episode being on screen, in the real window while a study is running.

The target is 100 ms. The CPU time of a move, taken once the study has stopped, is a floor that other load cannot move.
"""

from collections.abc import Mapping
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEventLoop, QSize
from PySide6.QtWidgets import QSlider

from app.kit.theme import theme
from app.launch import make_application
from app.replay.knobs import KnobControl
from app.replay.task_views import view_of
from app.replay.viewport import Viewport
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait, wait_until
from evolution.studies.design.design import Design

PRESETS = ("wall-lexicase", "lander-es-lstm")
WINDOW = QSize(1366, 768)
MOVES = 40
REST = 0.1  # s between moves
FRAMES = 20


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


def main_slider(viewport: Viewport, controls: Mapping[str, KnobControl]) -> QSlider:
    assert viewport.inspection.controller
    slider = controls[view_of(viewport.inspection.controller.task).sliders[0]].findChild(QSlider)
    assert slider
    return slider


def report(title: str, viewport: Viewport, controls: Mapping[str, KnobControl]) -> None:
    inspection, times = viewport.inspection, []
    wait_until(lambda: inspection.replay and not inspection.jobs.busy)
    slider = main_slider(viewport, controls)
    for notch in np.random.default_rng(0).permutation(np.arange(30, 30 + MOVES)).tolist():
        wait(REST)
        times.append(latency(viewport, slider, notch))
    median, high, worst = np.percentile(times, (50, 90, 100))
    print(f"{title:34} median {median:4.0f} ms, 90th percentile {high:4.0f} ms, worst {worst:4.0f} ms")


def report_cost(title: str, viewport: Viewport, controls: Mapping[str, KnobControl]) -> None:
    viewport.inspection.clock.pause()
    began = process_time()
    for notch in range(FRAMES):
        latency(viewport, main_slider(viewport, controls), notch)
    moved = process_time()
    for step in range(FRAMES):
        viewport.picture.image(viewport.size(), 10 * step)
    move, frame = 1000 * np.diff((began, moved, process_time())) / FRAMES
    print(f"{title:34} {move:.0f} ms for a move, {frame:.1f} ms for a frame of {viewport.width()}x{viewport.height()}")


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
        report_cost(f"{preset}, CPU time", window.inspect.viewport, window.inspect.perturb.controls)
    finally:
        window.shutdown()
        window.hide()


def main() -> None:
    with screen(), scratch():
        application = make_application()
        theme.apply(dark=False)
        for preset in PRESETS:
            measure(preset)
        application.shutdown()  # before its display goes


if __name__ == "__main__":
    main()
