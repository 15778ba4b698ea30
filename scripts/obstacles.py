"""Prints the tables of docs/obstacles.md, and draws its figure: `uv run python -m scripts.obstacles STUDY`.

STUDY is a run of the preset wall-obstacles.
"""

import sys

import numpy as np

from evolution.analysis.canvas import Canvas
from evolution.analysis.catalogue import cohorts_of, exhibits_of
from evolution.analysis.cohort import Memory
from evolution.analysis.colours import Look
from evolution.analysis.content import Options, readable
from evolution.analysis.exhibits.comparisons import verdict
from evolution.analysis.statistics import Comparison, compare, corrected
from evolution.studies.study import Study
from scripts.reproduction import DOCS, DPI, table
from sim.workers import Workers

METHODS = ("Lexicase", "Random")


def _tested(found: Comparison, tests: int) -> list[str]:
    low, high = map(readable, found.interval)
    return [f"{readable(found.difference)} ({low} to {high})", readable(found.holm_p), verdict(found, tests)]


def main() -> None:
    study, memory = Study(sys.argv[1]), Memory()
    [cohort] = cohorts_of(study, memory)
    with Workers() as workers:
        scores = {test.name: cohort.under(test).scores(workers) for test in cohort.tests}
        [matrix] = [each.make(workers) for each in exhibits_of(study, Options(), memory) if each.key == "transfer"]
    (DOCS / "images" / "transfer.png").write_bytes(Canvas(matrix, Look(), dpi=DPI).file("png"))
    obstacles = list(scores)

    def means(method: str, trained: str, tested: str) -> np.ndarray:
        return scores[tested][f"{method}, {trained.lower()}"].fitness.mean(axis=1)

    def summary(method: str, obstacle: str) -> str:
        arrivals = cohort.task.succeeded(scores[obstacle][f"{method}, {obstacle.lower()}"].outcome).mean()
        return f"{readable(means(method, obstacle, obstacle).mean())}, {arrivals:.0%}"

    def elsewhere(method: str, trained: str) -> np.ndarray:
        return np.mean([means(method, trained, other) for other in obstacles if other != trained], axis=0)

    def visitors(tested: str) -> np.ndarray:
        return np.mean([means(METHODS[0], other, tested) for other in obstacles if other != tested], axis=0)

    verdicts = ("Difference (95% interval)", "Holm p", "Verdict")
    for header, sides, cells in (
        (
            ("Obstacle", *METHODS),
            lambda o: [means(m, o, o) for m in METHODS],
            lambda o: [summary(m, o) for m in METHODS],
        ),
        (("Trained on", *METHODS), lambda o: [elsewhere(m, o) for m in METHODS], None),
        (("Tested on", "Trained there", "Trained elsewhere"), lambda o: [means(METHODS[0], o, o), visitors(o)], None),
    ):
        found = corrected([compare(obstacle, "", *sides(obstacle)) for obstacle in obstacles])
        rows = [
            [o, *(cells(o) if cells else (readable(side.mean()) for side in sides(o))), *_tested(each, len(found))]
            for o, each in zip(obstacles, found, strict=True)
        ]
        print(table((*header, *verdicts), rows), end="\n\n")


if __name__ == "__main__":
    main()
