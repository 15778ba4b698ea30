"""The time from moving a slider to the new episode being on screen, in the real window while a study is running.

The target is 100 ms, and 300 ms for an edit on the Build page.
The CPU time of a move, taken once the study has stopped, is a floor that other load cannot move.
"""

import sys
from collections.abc import Callable, Mapping
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEventLoop, QSize
from PySide6.QtWidgets import QSlider

from app.kit.theme import theme
from app.launch import make_application
from app.replay.knobs import KnobControl
from app.replay.stage import Stage
from app.replay.task_views import view_of
from app.replay.viewport import Viewport
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait, wait_until
from evolution.studies.design.design import Design

PRESETS = ("wall-lexicase", "lander-es-lstm")
ROBOTS = ("half-cheetah", "ant", "hopper", "walker2d", "hexapod", "biped")
EVOLVED = 60  # generations, so that a robot stays up and its episodes are of full length
WINDOW = QSize(1366, 768)
MOVES = 40
REST = 0.1  # s between moves
FRAMES = 20


def latency(viewport: Viewport, slider: QSlider, notch: int) -> float:
    inspection = viewport.inspection
    return time_until(viewport, lambda: inspection.replay and inspection.replay.case == inspection.case, slider, notch)


def time_until(stage: Stage, shown: Callable[[], object], slider: QSlider, notch: int) -> float:
    """In ms, up to the end of the repaint that first shows the new episode, inspector tabs included."""
    loop = QEventLoop()

    def check() -> None:
        if shown():
            loop.quit()

    stage.painted.connect(check)
    began = perf_counter()
    slider.setValue(notch)
    loop.exec()
    ended = perf_counter()
    stage.painted.disconnect(check)
    return 1000 * (ended - began)


def main_slider(viewport: Viewport, controls: Mapping[str, KnobControl]) -> QSlider:
    assert viewport.inspection.controller
    slider = controls[view_of(viewport.inspection.controller.task).sliders[0]].findChild(QSlider)
    assert slider
    return slider


def notches(slider: QSlider, count: int) -> list[int]:
    """Near where it stands, so that the episodes last about as long as the usual one."""
    first = max(slider.value() - count // 2, slider.minimum())
    near = [notch for notch in range(first, min(first + count, slider.maximum()) + 1) if notch != slider.value()]
    return np.random.default_rng(0).permutation(near).tolist()


def report(title: str, viewport: Viewport, controls: Mapping[str, KnobControl]) -> None:
    inspection, times = viewport.inspection, []
    wait_until(lambda: inspection.replay and not inspection.jobs.busy)
    slider = main_slider(viewport, controls)
    steps = []
    for notch in notches(slider, MOVES):
        wait(REST)
        times.append(latency(viewport, slider, notch))
        assert inspection.replay
        steps.append(inspection.replay.steps)
    summarise(f"{title}, {np.mean(steps):.0f} steps", times)


def summarise(title: str, times: list[float]) -> None:
    median, high, worst = np.percentile(times, (50, 90, 100))
    print(f"{title:40} median {median:4.0f} ms, 90th percentile {high:4.0f} ms, worst {worst:4.0f} ms")


def report_cost(title: str, viewport: Viewport, controls: Mapping[str, KnobControl]) -> None:
    viewport.inspection.clock.pause()
    began = process_time()
    for notch in notches(slider := main_slider(viewport, controls), FRAMES):
        latency(viewport, slider, notch)
    moved = process_time()
    for step in range(FRAMES):
        viewport.picture.image(viewport.size(), 10 * step)
    move, frame = 1000 * np.diff((began, moved, process_time())) / FRAMES
    print(f"{title:40} {move:.0f} ms for a move, {frame:.1f} ms for a frame of {viewport.width()}x{viewport.height()}")


def report_builder(window: Window) -> None:
    """Every edit makes a robot that has not been seen before."""
    window.show_page("build")
    page, times = window.build, []
    wait_until(lambda: page.preview.tried)
    for move in range(MOVES):
        wait(REST)
        slider = page.form.editors[("trunk_length", "segments.0", "leg_radius", "bend")[move % 4]].slider
        times.append(
            time_until(
                page.preview.stage,
                lambda: dict(page.preview.tried.task.body) == page.robot["body"],
                slider,
                slider.value() + 6,
            )
        )
    summarise("An edit in Build", times)


def design_of(name: str) -> Design:
    if name in ROBOTS:
        return Design.model_validate({"replicates": 1, "treatments": [{"task": {"kind": "robot", "model": name}}]})
    return Design.load(name)


def measure(preset: str) -> None:
    window = Window()
    window.resize(WINDOW)
    window.show()
    try:
        window.start(design_of(preset).changed({"generations": 100_000}))
        preview, watching = window.watch.best.preview, window.watch.watching
        if preset in ROBOTS:
            wait_until(lambda: any(run.generations > EVOLVED for run in window.watch.table.runs))
        wait_until(lambda: preview.inspection.replay)
        report(f"{preset}, Watch", preview.viewport, preview.controls)
        assert preview.inspection.controller
        window.show_controller(preview.inspection.controller)
        report(f"{preset}, Inspect", window.inspect.viewport, window.inspect.perturb.controls)
        if preset == ROBOTS[-1]:
            report_builder(window)
            window.show_page("inspect")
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
        for preset in sys.argv[1:] or (*PRESETS, *ROBOTS):
            measure(preset)
        application.shutdown()  # before its display goes


if __name__ == "__main__":
    main()
