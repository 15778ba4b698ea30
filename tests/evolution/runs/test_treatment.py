import pytest

from evolution.algorithms.algorithm import Algorithm
from evolution.runs.treatment import Treatment, usable_kinds
from evolution.studies.design.changing import with_kind
from sim.errors import UserError
from sim.parsing import parse
from sim.task import Task


def test_a_task_alone_gives_its_papers_treatment():
    wall, lander = Treatment(task="wall"), Treatment(task="Lander")
    assert (wall.shape.genes, wall.episodes_per_generation, wall.total_generations) == (336, 250, 5_000)
    assert (wall.algorithm.selection.fuzz, wall.algorithm.selection.pool) == (1.1, 5)
    assert (lander.shape.genes, lander.episodes_per_generation, lander.total_generations) == (7_040, 300, 200)
    assert (lander.algorithm.kind, lander.combine) == ("es", "linear")


def test_neat_and_graphs_imply_each_other():
    assert Treatment(task="lander", algorithm="neat") == Treatment(task="lander", network="graph")


def test_a_table_without_a_kind_changes_the_papers_part():
    treatment = Treatment(task="lander", algorithm={"population": 60}, network={"layers": [4]}, cases={"jitter": True})
    assert (treatment.algorithm.kind, treatment.network.kind, treatment.episodes_per_generation) == ("es", "lstm", 600)
    assert Treatment(algorithm={"selection": {"fuzz": 1.5}}).algorithm.selection.fuzz == 1.5
    assert Treatment(task="lander", cases="random").cases.count == 10


def test_a_budget_is_in_generations_or_episodes():
    assert Treatment(episodes=1_001).total_generations == 5
    assert Treatment(task="lander", generations=7).total_generations == 7
    assert Treatment(task="lander").with_generations(7).total_generations == 7
    assert Treatment(task="lander", algorithm="ssga").total_generations == 100


@pytest.mark.parametrize("task", Task.members())
@pytest.mark.parametrize("algorithm", Algorithm.members())
def test_whatever_a_form_offers_works_and_round_trips(task, algorithm):
    treatment = with_kind(with_kind(Treatment(), "task", task), "algorithm", algorithm)
    for field in ("network", "cases"):
        for kind in usable_kinds(field, treatment.task, treatment.algorithm, treatment.network):
            changed = with_kind(treatment, field, kind)
            assert getattr(changed, field).kind == kind
            assert Treatment.model_validate_json(changed.model_dump_json()) == changed


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "neat", "network": "lstm"}, 'network is "lstm".*must be: graph'),
        ({"task": "lander", "cases": "oscillating"}, 'cases is "oscillating".*must be: random, held'),
        ({"cases": "flipping"}, 'cases is "flipping"'),
        ({"start": "rnn"}, 'start is "rnn"'),
        ({"cases": {"count": 101}}, "count is 101, but must be at most 100"),
        ({"cases": {"kind": "window", "width": 3}}, "width is 3"),
        ({"algorithm": {"population": 10**9}}, "population is 1000000000, but must be at least 2 and at most 5,000"),
        ({"algorithm": {"population": 4}}, "pool is 5, but must be at most the population, 4"),
        ({"algorithm": {"selection": {"fuzz": 0.9}}}, "fuzz is 0.9, but must be at least 1"),
        ({"algorithm": {"population": 5_000, "selection": {"pool": 0}}}, "pool is 0, but must be from 1 to 400"),
        ({"algorithm": {"population": 5_000}, "network": "lstm"}, "over the limit of 25,000,000 genes"),
        ({"task": "lander", "network": "rnn", "algorithm": {"population": 5_000}, "cases": {"count": 999}}, "episodes"),
        ({"algorithm": {"kind": "adam-es", "population": 7}}, "must be even"),
        ({"algorithm": {"kind": "cma-es", "covariance": "full"}, "network": "lstm"}, 'Choose "diagonal"'),
        ({"algorithm": {"kind": "neat", "elites": 30}}, "must be below the population"),
        ({"task": "lander", "unlocking": {"kind": "threshold", "thresholds": [1]}}, "3 stages need 2"),
        ({"generations": 5, "episodes": 5}, "either generations or episodes"),
        ({"generations": 0}, "either generations or episodes"),
        ({"task": "walk"}, "must be one of: "),
        ({"algoritm": "ga"}, 'Did you mean "algorithm"'),
        ({"algorithm": 3}, "algorithm"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(settings, message):
    with pytest.raises(UserError, match=message):
        parse(Treatment, settings)
