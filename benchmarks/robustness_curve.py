"""The time from choosing a perturbation to its 100-point robustness curve being drawn, in the real window.

The replay plays meanwhile, and each point has the panel's default number of starts. The target is one second.
"""

from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEventLoop

from app.kit.theme import theme
from app.launch import make_application
from app.pages.inspect.panels.robustness import RobustnessPanel
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait_until
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.networks.shapes import Lstm
from sim.tasks.lander.heuristic import heuristic
from sim.tasks.lander.task import LanderTask

KNOBS = ("Gravity", "Sensor noise")
REPEATS = 3


def subjects() -> list[Controller]:
    walker = read_controllers(Path(__file__).parents[1] / "tests/data/walker.json")[0]
    genome = np.random.default_rng(0).uniform(-1, 1, Lstm().genes(6, 4)).astype(np.float32)
    return [walker, heuristic(), Controller("random LSTM", LanderTask(), Lstm(), genome)]


def time_curve(panel: RobustnessPanel, knob: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in all threads."""
    loop, began = QEventLoop(), (perf_counter(), process_time())
    panel.working.jobs.busy_changed.connect(loop.quit)
    panel.knob.setCurrentText(knob)
    while not panel.curves.shown:
        loop.exec()
    panel.repaint()
    panel.working.jobs.busy_changed.disconnect(loop.quit)
    return perf_counter() - began[0], process_time() - began[1]


def measure(window: Window, controller: Controller) -> None:
    window.show_controller(controller)
    panel = window.inspect.findChild(RobustnessPanel)
    assert panel
    window.inspect.tabs.setCurrentWidget(panel)
    wait_until(lambda: panel.curves.shown)
    panel.knob.setCurrentText(KNOBS[-1])
    wait_until(lambda: panel.curves.shown)
    clock, cpu = np.transpose([time_curve(panel, knob) for knob in KNOBS * REPEATS])
    _, points, starts = panel.curves.shown[0].fitness.shape
    print(
        f"{controller.name:12} {points} points x {starts} starts: median {np.median(clock):.2f} s, "
        f"worst {clock.max():.2f} s; median {np.median(cpu):.2f} s of CPU"
    )


def main() -> None:
    with screen(), scratch():
        application = make_application()
        theme.apply(dark=False)
        window = Window()
        window.resize(1366, 768)
        window.show()
        try:
            for controller in subjects():
                measure(window, controller)
        finally:
            window.shutdown()
            application.shutdown()


if __name__ == "__main__":
    main()
