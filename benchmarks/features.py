"""Each feature through the command line, the API and the window, on a study of the paper's size and on ten times it.

The studies repeat the runs of the shipped `wall-baselines`, so their histories and champions are real.
"""

import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

from app.launch import make_application, open_window
from app.pages.gallery import RESULTS
from app.shell.window import Window
from benchmarks.desk import scratch, screen, wait_until
from evolution import api
from evolution.studies.copying import read_packet, write_packet
from evolution.studies.creating import new_file, next_run_id, write_about, write_treatment

MAIN = Path(__file__).parents[1] / "main.py"
TREATMENTS = 5
REPLICATES = 20, 200


def repeated(path: Path, replicates: int) -> Path:
    source = api.Study(RESULTS / "wall-baselines.study")
    with new_file(path) as db:
        write_about(db, "design", source.about("design"))
        for name in source.treatment_names()[:TREATMENTS]:
            write_treatment(db, name, source.settings(name), {})
            packets = [read_packet(source, run) for run in source.runs() if run.treatment == name]
            for replicate in range(1, replicates + 1):
                packet = packets[replicate % len(packets)]
                packet = replace(packet, run=packet.run.changed(stream=replicate))
                write_packet(db, packet, next_run_id(db), replicate)
    return path


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, MAIN, *map(str, arguments)], check=True, capture_output=True)


def plot(window: Window, study: Path) -> None:
    window.show_study(api.Study(study))
    window.watch.best.preview.viewport.hide()
    wait_until(lambda: window.watch.watching.reading)
    window.repaint()


def show_results(window: Window) -> None:
    window.show_page("results")
    wait_until(lambda: window.results.sheet.content and window.results.sheet.content.tables)


def features(study: Path, replicates: int, window: Window) -> dict[str, Callable[[], object]]:
    seeds = f"0:{50 * replicates}"
    return {
        "status": partial(command, "status", study),
        "export": partial(command, "export", study, "--out", study.with_suffix(".export")),
        "merge": partial(command, "merge", study, "--out", study.with_suffix(".merged")),
        "copy": partial(command, "copy", study, "--out", study.with_suffix(".copy")),
        "evaluate, on 5 walls": partial(command, "evaluate", study, "--walls", "0.01,0.03,0.05,0.07,0.09"),
        "evaluate a pilot, 50 seeds a replicate": partial(command, "evaluate", "lander-ace", "--seeds", seeds),
        "report": partial(command, "report", study, "--out", study.with_suffix(".report")),
        "API: generations_table": partial(api.generations_table, study),
        "API: evaluate, on 5 walls": partial(api.evaluate, study, walls=[0.01, 0.03, 0.05, 0.07, 0.09]),
        "Window: open and plot": partial(plot, window, study),
        "Window: first result": partial(show_results, window),
    }


def main() -> None:
    with screen(), scratch() as folder:
        app = make_application()
        for replicates in REPLICATES:
            study = repeated(folder / f"{replicates}.study", replicates)
            print(f"{TREATMENTS * replicates:,} runs, {study.stat().st_size / 1e6:.0f} MB")
            with closing(open_window()) as window:
                window.show_page("watch")
                for name, work in features(study, replicates, window).items():
                    began = perf_counter()
                    work()
                    print(f"  {name:40}{perf_counter() - began:7.2f} s", flush=True)
        app.shutdown()


if __name__ == "__main__":
    main()
