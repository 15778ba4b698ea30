import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evolution.algorithms.algorithm import Algorithm
from evolution.metrics import describe_metric
from evolution.runs.advance import Turn, Until, advance, advance_together, branch
from evolution.runs.latest import current_best, latest_population, selection_events
from evolution.runs.treatment import Treatment
from sim.engines.compiled.engine import FastEngine
from sim.errors import UserError
from sim.networks.graph import Graph
from tests.evolution.toy import Toy

every_algorithm = pytest.mark.parametrize("algorithm", Algorithm.members())


def toy(algorithm="ga", generations=12, **settings):
    return Treatment(**{"task": Toy(), "algorithm": algorithm, "generations": generations} | settings)


def plain(champions):
    return [
        vars(champion) | {"genome": g if isinstance(g := champion.genome, Graph) else g.tolist()}
        for champion in champions
    ]


def column(records, name):
    return [record[name] for record in records]


@every_algorithm
def test_every_algorithm_improves_on_a_toy_problem(algorithm):
    treatment = toy(algorithm, 60)
    if treatment.algorithm.kind == "es":  # its summed step is longer than this bowl is wide
        treatment = treatment.replace(algorithm=treatment.algorithm.replace(scaling="standardised", learning_rate=0.5))
    _, records, champions = advance(treatment, 1, 1)
    assert champions[-1].fitness > champions[0].fitness / 3
    assert np.mean(column(records[-5:], "mean_fitness")) > records[0]["mean_fitness"]
    assert column(records, "generation") == list(range(1, 61))
    assert all(type(value) in (int, float) and np.isfinite(value) for value in records[-1].values())


@every_algorithm
@pytest.mark.parametrize("untils", [[Until(seconds=0)] * 13, [Until(3), Until(4), Until(4), Until(11), Until()]])
def test_however_a_run_is_cut_its_history_is_the_same(algorithm, untils):
    treatment = toy(algorithm, 13, task=Toy(unlocked=3), validation={"every": 4})
    whole, checkpoint, records, champions = advance(treatment, 5, 2), None, [], []
    for until in untils:
        checkpoint, more_records, more_champions = advance(treatment, 5, 2, checkpoint, until)
        records += more_records
        champions += more_champions
    assert (checkpoint, records, plain(champions)) == (whole.checkpoint, whole.records, plain(whole.champions))
    assert [champion.generation for champion in champions] == [1, 4, 8, 12, 13]


@every_algorithm
def test_runs_in_threads_are_independent_and_each_seed_and_replicate_differs(algorithm):
    def history(key):
        return advance(toy(algorithm, 6), *key).records

    keys = [(1, 1), (1, 2), (2, 1)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(history, keys))
    assert together == [history(key) for key in keys]
    assert together[0] != together[1] != together[2] != together[0]


def test_an_extended_run_has_the_records_of_one_that_never_stopped():
    short = advance(toy(generations=7, validation={"every": 5}), 1, 1)
    rest = advance(toy(generations=7, validation={"every": 5}), 1, 1, short.checkpoint, Until(12))
    assert short.records + rest.records == advance(toy(generations=12, validation={"every": 5}), 1, 1).records
    assert [champion.generation for champion in rest.champions] == [10, 12]


def test_stages_take_equal_shares_and_extending_does_not_move_them():
    records = advance(toy("ssga", 6, task=Toy(unlocked=3)), 1, 1, None, Until(9)).records
    assert column(records, "stage") == [1, 1, 2, 2, 3, 3, 3, 3, 3]
    assert column(records, "mean_bonus") == [0, 0, 100, 100, 200, 200, 200, 200, 200]
    assert column(records, "mean_fitness") == pytest.approx(column(records, "mean_bonus"), abs=2)  # all scored again
    assert min(column(records, "validation_fitness")) > 190  # with every stage


def test_a_threshold_unlocks_the_next_stage_only_once_it_is_reached():
    unlocking = {"kind": "threshold", "thresholds": [-0.1, 1e6]}
    records = advance(toy("adam-es", 40, task=Toy(unlocked=3), unlocking=unlocking), 1, 1).records
    reached = next(i for i, record in enumerate(records, 1) if record["best_fitness"] >= -0.1)
    assert column(records, "stage") == [1] * reached + [2] * (40 - reached)
    assert 1 < reached < 39
    assert column(advance(toy(generations=2, task=Toy(unlocked=3), unlocking="all"), 1, 1).records, "stage") == [3, 3]


@every_algorithm
def test_totals_count_training_and_validation(algorithm):
    treatment = toy(algorithm, 4, validation={"every": 2})
    last = advance(treatment, 1, 1).records[-1]
    assert last["episodes"] == 4 * treatment.episodes_per_generation + 3 * 3 * 2 + 16 * 2 * ("coverage" in last)
    assert last["steps"] == 7 * last["episodes"]


@every_algorithm
def test_a_champion_is_a_frozen_copy_with_its_validation_score(algorithm):
    treatment = toy(algorithm, validation={"every": 1})
    _, records, champions = advance(treatment, 1, 1)
    scores = Toy().evaluate(None, [champion.genome for champion in champions], Toy().validation_cases()).fitness
    assert [champion.fitness for champion in champions] == scores.mean(axis=1).tolist()
    best_so_far = np.maximum.accumulate(scores.mean(axis=1))
    assert column(records, "validation_fitness") == best_so_far.tolist()
    assert [champion.leads for champion in champions] == (scores.mean(axis=1) == best_so_far).tolist()


@pytest.mark.parametrize("training", [50, 250, 300, 5_000])
def test_validation_costs_a_few_percent_and_keeps_a_bounded_number_of_champions(training):
    validation = Treatment().validation
    kept = sum(validation.is_due(generation, 20, training) for generation in range(1, 5_001))
    assert 50 <= kept <= 200
    assert kept * 3 * 20 <= 0.04 * 5_000 * training


@every_algorithm
def test_the_latest_population_scores_as_recorded(algorithm):
    treatment = toy(algorithm, 5)
    checkpoint, records, _ = advance(treatment, 1, 1)
    latest = latest_population(treatment, checkpoint)
    scores = Toy().evaluate(None, [controller.genome for controller in latest.controllers], latest.cases)
    assert (scores.fitness == latest.fitness).all()
    assert len(latest.controllers) == min(treatment.algorithm.population, round(1024 * records[-1].get("coverage", 9)))
    assert latest.combined.max() == records[-1]["best_fitness"]
    best = Toy().evaluate(None, [current_best(treatment, checkpoint).genome], latest.cases).fitness.mean()
    assert best > latest.combined.mean()


def test_selection_events_are_the_ones_that_bred_the_next_generation():
    treatment = toy({"kind": "ga", "mutations": 0, "selection": {"kind": "lexicase", "fuzz": 1.5}}, 3)
    checkpoint, records, _ = advance(treatment, 1, 1, None, Until(2))
    parents, events = latest_population(treatment, checkpoint), selection_events(treatment, checkpoint)
    children = latest_population(treatment, advance(treatment, 1, 1, checkpoint).checkpoint).controllers
    assert sum(len(event.tied) for event in events) == records[-1]["tiebreaks"] > 0
    for child, first, second in zip(children, events[0::2], events[1::2], strict=True):
        assert child.genome[0] == parents.controllers[first.winner].genome[0]
        assert child.genome[-1] == parents.controllers[second.winner].genome[-1]
    for event in events:
        left = set(event.pool)
        for step, case in zip(event.steps, event.order, strict=False):
            assert step.scores == {member: parents.fitness[member, case] for member in left}
            assert step.floor == pytest.approx(1.5 * max(step.scores.values()))
            assert set(step.dropped) == {member for member in left if step.scores[member] < step.floor}
            left -= set(step.dropped)
        assert left == set(event.tied or [event.winner])
    with pytest.raises(UserError, match="does not use lexicase"):
        selection_events(toy("es"), checkpoint)


GOOD = advance(toy(generations=2), 1, 1).checkpoint


@given(st.integers(0, len(GOOD) - 1), st.integers(1, 255))
def test_a_damaged_checkpoint_is_refused(place, flips):
    for damaged in (GOOD[:place], GOOD[:place] + bytes([GOOD[place] ^ flips]) + GOOD[place + 1 :]):
        with pytest.raises(UserError, match="damaged"):
            advance(toy(), 1, 1, damaged)


def test_a_foreign_checkpoint_is_refused():
    with pytest.raises(UserError, match="damaged"):
        advance(toy(), 1, 1, pickle.dumps({"generation": 1}))
    with pytest.raises(UserError, match="not from the algorithm and network"):
        advance(toy("es"), 1, 1, GOOD)


def test_an_es_checkpoint_does_not_grow_with_genes_times_population():
    treatment = toy("es", 1, network="lstm")
    assert len(advance(treatment, 1, 1).checkpoint) < 2.2 * 4 * treatment.shape.genes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ga", {"kind": "ga", "selection": "tournament"}),
        ("ga", {"kind": "ga", "population": 80}),
        ("ga", "cma-es"),
        ("adam-es", "ssga"),
        ("cma-es", {"kind": "cma-es", "covariance": "diagonal"}),
        ("neat", {"kind": "neat", "add_node": 0.9}),
        ("neat", {"kind": "neat", "population": 12}),
    ],
)
def test_a_branch_carries_on_from_the_population(old, new):
    checkpoint, before, _ = advance(toy(old, 30), 1, 1)
    treatment = toy(new, 33, cases="spread")
    _, after, champions = advance(treatment, 1, 1, branch(toy(old, 30), treatment, checkpoint))
    assert column(after, "generation") == [31, 32, 33]
    assert after[0]["episodes"] > before[-1]["episodes"]
    assert (champions[0].generation, champions[0].leads) == (31, True)
    assert champions[0].fitness > before[0]["validation_fitness"] / 2


@pytest.mark.parametrize("change", [{"network": "rnn"}, {"algorithm": "neat"}])
def test_a_branch_cannot_change_the_network(change):
    with pytest.raises(UserError, match="must keep the network"):
        branch(toy(), toy(**change), GOOD)


def test_specialists_and_generalists_are_counted_at_intervals():
    treatment = toy("ga", 12, metrics=[{"kind": "specialists", "every": 12}])
    checkpoint, records, _ = advance(treatment, 1, 1)
    genomes = [controller.genome for controller in latest_population(treatment, checkpoint).controllers]
    hits = (Toy().evaluate(None, genomes, Toy().graded_cases()).outcome == 0).sum(axis=1)
    assert [record["generation"] for record in records if "specialists" in record] == [1, 12]
    assert records[-1]["generalists"] == (hits >= 10).sum() > 0
    assert records[-1]["specialists"] == ((hits > 0) & (hits < 10)).sum() > 0


def test_metrics_take_their_labels_and_units_from_the_task():
    task = Treatment().task
    assert describe_metric("success_rate", task).label == "Arrival rate"
    assert describe_metric("best_fitness", task).unit == "m"
    assert describe_metric("never_heard_of").label == "Never heard of"


@pytest.mark.parametrize("task", [{"kind": "wall", "steps": 120, "walls": 6}, {"kind": "lander", "steps": 60}])
@pytest.mark.parametrize("kind", ["ga", "ssga", "neat"])
def test_runs_that_share_their_batches_are_each_as_they_would_be_alone(task, kind, monkeypatch):
    treatment = Treatment(task=task, algorithm={"kind": kind, "population": 6}, cases={"count": 3}, generations=4)
    turns = [
        Turn(1, 1, None, Until(2)),
        Turn(1, 2, advance(treatment, 1, 2, None, Until(1)).checkpoint, Until()),
        Turn(5, 1, None, Until()),
    ]
    alone = [advance(treatment, turn.seed, turn.replicate, turn.checkpoint, turn.until) for turn in turns]
    sizes, run = [], FastEngine.run
    monkeypatch.setattr(FastEngine, "run", lambda *given: sizes.append(len(given[1])) or run(*given))
    assert [done[:2] for done in advance_together(treatment, turns)] == [done[:2] for done in alone]
    assert sizes[0] >= 2 * 6 * 3
