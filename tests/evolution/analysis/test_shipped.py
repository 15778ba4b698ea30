"""The studies that ship with Evoyard."""

import re

import pytest

import resources
from evolution.studies.design.design import Design
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from scripts.reproduction import DOCS, FIGURES, Shipped, table
from sim.workers import Workers
from tests.evolution.analysis.examples import make, rows

RESULTS = resources.FOLDER / "results"
PRESETS = {
    "wall-baselines": ["wall-baselines"],
    "wall-sweep": ["wall-sweep-small"],
    "wall-uncapped": ["wall-uncapped", "wall-uncapped-sweep"],
    "lander-paper": ["lander-paper", "lander-long"],
}
PAGE = (DOCS / "reproduction.md").read_text(encoding="utf-8")


def test_they_are_small():
    assert {path.stem for path in RESULTS.iterdir()} == set(FIGURES)
    assert sum(path.stat().st_size for path in RESULTS.iterdir()) < 30e6


@pytest.mark.parametrize("name", PRESETS)
def test_each_is_its_presets_run_to_the_end_at_the_scale_that_the_manual_gives(name):
    study = Study(RESULTS / f"{name}.study")
    planned = [each.treatment for preset in PRESETS[name] for each in Design.load(preset).variants()]
    held = [study.treatment(each) for each in study.treatment_names()]
    assert held == [each for each in planned if each in held]
    assert held[: len(first := Design.load(PRESETS[name][0]).variants())] == [each.treatment for each in first]
    for run in study.runs():
        assert (run.status, run.generations) == (Status.DONE, study.treatment(run.treatment).total_generations)
        assert not study.has_checkpoint(run)
    with Workers(1) as workers:
        for line in table((), Shipped(name, workers, {}).scale()).splitlines()[2:]:
            assert line in PAGE


def test_the_lander_study_gives_the_manuals_clearest_verdicts():
    """Those with room to spare, because another type of CPU flies slightly different episodes."""
    found = {
        row["Claim"]: row["Verdict"] for row in rows(make(Study(RESULTS / "lander-paper.study"), "claims"), "verdicts")
    }
    written = dict(re.findall(r"^\| \[(\w+)\]\(#lander-claim.*\*\*(\w+)\*\*", PAGE, re.MULTILINE))
    assert found.keys() == written.keys()
    for claim in ("2", "3", "4", "6"):
        assert found[claim] == written[claim]


def test_a_shipped_champion_scores_what_its_run_recorded():
    study = Study(RESULTS / "wall-baselines.study")
    runs = [run for run in study.runs() if run.treatment.startswith("Lexicase")]
    recorded = [[kept for kept in study.kept(run) if kept.leads][-1].fitness for run in runs]
    again = [
        c.task.evaluate(c.network, [c.genome], c.task.validation_cases()).fitness for c in map(study.champion, runs)
    ]
    # Elsewhere chaos gives other episodes, without the luck that each champion was chosen for.
    assert sum(each.mean() for each in again) / len(runs) == pytest.approx(sum(recorded) / len(runs), abs=0.25)
