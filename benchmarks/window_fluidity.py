"""How soon the window shows a moving robot, what it costs a run, how long it stalls, and how it takes a large study.

Each part has a fresh process. Name one to run only that: launch, cost, compiling, large, or memory [MINUTES].
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import perf_counter, process_time, thread_time, time

import numpy as np
import psutil
from PySide6.QtCore import Qt, QTimer

from app.launch import make_application, open_window
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait, wait_until
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.runner import Runner
from sim.task import Task

GENERATIONS = 200
TICK = 0.01  # s
COMPILE_WATCHED = 8  # s


@contextmanager
def opened() -> Iterator[Window]:
    make_application()
    with closing(open_window()) as window:
        window.resize(1366, 700)
        yield window


@contextmanager
def stalls(doing: str) -> Iterator[None]:
    """How late a timer of the window's thread comes, which is how long a click could have to wait."""
    times = [perf_counter()]
    timer = QTimer(interval=round(1000 * TICK), timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: times.append(perf_counter()))
    timer.start()
    yield
    timer.stop()
    median, high, worst = 1000 * np.percentile((np.diff(times) - TICK).clip(0), [50, 99, 100])
    print(f"Stalls {doing}: median {median:.0f} ms, 99th percentile {high:.0f} ms, worst {worst:.0f} ms")


def launch(_: Path) -> None:
    began = float(os.environ["BEGAN"])
    with opened() as window:
        shown = time() - began
        wait_until(lambda: window.gallery.stage.preview.inspection.clock.step)
        print(
            f"Launch: window at {shown:.1f} s, robot moving at {time() - began:.1f} s ({process_time():.1f} s of CPU)"
        )


def cost(folder: Path) -> None:
    design = Design.load("wall-lexicase").changed({"generations": GENERATIONS})

    def alone(name: str) -> tuple[float, float]:
        study, began = create_study(folder / name, design), process_time()
        Runner(study.path).run()
        return study.runs()[0].seconds, process_time() - began

    with opened() as window:
        window.start(design.changed({"generations": 3}))  # imports and first draws are not a run's cost
        wait_until(lambda: not window.hosting and window.watch.best.preview.inspection.replay)
        clock, cpu = alone("alone.study")
        print(f"{GENERATIONS} generations with no window: {clock:.1f} s ({cpu:.1f} s of CPU)")
        for viewport, name in ((False, "with live plots"), (True, "with live plots and the viewport")):
            window.watch.best.preview.viewport.setVisible(viewport)
            with stalls(f"while evolving {name}"):
                began, own = process_time(), thread_time()
                window.start(design)
                wait_until(lambda: not window.hosting)
            assert window.study
            extra = window.study.runs()[0].seconds / clock - 1, (process_time() - began) / cpu - 1
            print(f"The same {name}: {extra[0]:+.0%} on the clock, {extra[1]:+.0%} of CPU")
            print(f"The window's thread used {(thread_time() - own) / window.study.runs()[0].seconds:.1%} of one core")


def compiling(folder: Path) -> None:
    os.environ["EVOYARD_CACHE"] = str(folder / "cache")
    with opened() as window:
        window.start(Design.load("wall-demo"))
        wait_until(lambda: "Compiling" in window.watch.state.text())
        with stalls("while compiling"):
            wait(COMPILE_WATCHED)


def large(folder: Path) -> None:
    build = "import sys, pathlib, benchmarks.study_size as size; size.build(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", build, folder], check=True)
    with opened() as window:
        wait_until(lambda: window.gallery.stage.preview.inspection.replay)
        window.show_page("watch")
        page = window.watch
        page.best.preview.viewport.hide()

        def report(what: str, done: Callable[[], object]) -> None:
            began, cpu = perf_counter(), process_time()
            wait_until(done)
            window.repaint()
            print(f"{what}: {perf_counter() - began:.1f} s ({process_time() - cpu:.1f} s of CPU)")

        window.files.open(folder / "paper.study")
        report("880 runs of 5,000 generations listed", lambda: page.table.runs)
        report("Then plotted", lambda: page.watching.reading)
        page.plots.grouping.setCurrentIndex(1)
        page.plots.grouping.activated.emit(1)
        report("Plotted again as single runs", lambda: not page.watching.jobs.busy)
        print(f"Memory: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def memory(_: Path, minutes: str = "30") -> None:
    with opened() as window:
        window.start(Design.load("wall-sweep-small").changed({"replicates": 100, "generations": 300}))
        for tenth in range(1, 11):
            wait(6 * float(minutes))
            megabytes = psutil.Process().memory_info().rss / 1e6
            generations = sum(run.generations for run in window.watch.table.runs)
            print(f"{tenth * float(minutes) / 10:.1f} min, {generations:,} generations: {megabytes:.0f} MB", flush=True)


def main() -> None:
    if "BEGAN" in os.environ:
        with scratch() as folder:
            globals()[sys.argv[1]](folder, *sys.argv[2:])
        return
    for kind in Task.members():
        Task.model_validate(kind).prepare()
    with screen():
        for part in [sys.argv[1:]] if sys.argv[1:] else [["launch"], ["cost"], ["compiling"], ["large"]]:
            command = [sys.executable, "-m", "benchmarks.window_fluidity", *part]
            subprocess.run(command, env=os.environ | {"BEGAN": str(time())}, check=True)


if __name__ == "__main__":
    main()
