"""A study the size of the wall paper's: its size on disk, and the time and memory to open and plot it.

One real run of 5,000 generations, with short episodes, is copied 880 times. Runs are compressed one by one, so being
alike saves them nothing.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import psutil

from evolution.studies.copying import read_packet, write_packet
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.design.sweeps import Range, Sweep
from evolution.studies.hosts.runner import Runner
from evolution.studies.store.database import check_integrity, writing
from evolution.studies.study import Study

PLOTTED = ("best_fitness", "mean_fitness", "diversity", "tiebreaks")


def build(folder: Path) -> Study:
    one = Design.load("wall-lexicase").changed({"replicates": 1, "steps": 3, "jitter": True})
    seed = create_study(folder / "one.study", one)
    Runner(seed.path, workers=1).run()
    packet = read_packet(seed, seed.runs()[0])
    sweep = Sweep(setting="cases.count", range=Range(first=1, last=44))
    study = create_study(folder / "paper.study", one.replace(replicates=20, sweeps=[sweep]))
    runs = study.runs()
    with writing(study.path) as db:
        for run in runs:
            copy = replace(packet, run=packet.run.changed(treatment=run.treatment, stream=run.stream))
            write_packet(db, copy, run.id, run.replicate)
    return study


def read(path: Path) -> None:
    began = perf_counter(), process_time()
    study = Study(path)
    runs = study.runs()
    treatments = [study.treatment(name) for name in study.treatment_names()]
    print(f"Opening {len(runs)} runs of {len(treatments)} treatments: {since(began)}")
    began = perf_counter(), process_time()
    histories = [study.history(run, PLOTTED) for run in runs]
    generations = sum(len(history["generation"]) for history in histories)
    memory = psutil.Process().memory_info().rss / 1e6
    print(f"Reading {len(PLOTTED)} metrics of {generations:,} generations: {since(began)}; {memory:.0f} MB in memory")
    began = perf_counter(), process_time()
    check_integrity(path)
    print(f"Checking it before a resume: {since(began)}", flush=True)


def since(began: tuple[float, float]) -> str:
    return f"{perf_counter() - began[0]:.2f} s ({process_time() - began[1]:.2f} s of CPU)"


def main() -> None:
    with TemporaryDirectory() as folder:
        study = build(Path(folder))
        print(
            f"On disk: {study.path.stat().st_size / 1e6:.0f} MB, with {len(study.kept(1))} champions a run", flush=True
        )
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            fresh.submit(read, study.path).result()


if __name__ == "__main__":
    main()
