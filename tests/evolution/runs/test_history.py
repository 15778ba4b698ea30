import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from evolution.algorithms.algorithm import Algorithm
from evolution.algorithms.descent import NOBODY, Descent
from evolution.runs import checkpoints
from evolution.runs.advance import Until, advance
from evolution.runs.history import lineage as lineages
from evolution.runs.keeping import History
from evolution.runs.latest import latest_population, selection_events
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from evolution.studies.ancestry import ancestry_of
from evolution.studies.case_history import case_history
from sim.controllers.controller import Controller
from sim.errors import UserError
from tests.evolution.toy import GRADED, Toy

BREEDERS = [kind for kind, member in Algorithm.members().items() if member.breeds]


def toy(algorithm, generations, **changes):
    return Treatment(task=Toy(), algorithm=algorithm, generations=generations, **changes)


def each_generation(treatment):
    checkpoint = None
    for generation in range(1, treatment.generations + 1):
        checkpoint = advance(treatment, 1, 1, checkpoint, Until(generation)).checkpoint
        yield checkpoint


@pytest.mark.parametrize("kind", Algorithm.members())
def test_recording_changes_nothing_that_evolves(kind):
    on, off = (advance(toy(kind, 6, history={"recorded": recorded}), 1, 1).records for recorded in (True, False))
    assert all(record.pop("behavioural_diversity") >= 0 for record in on)
    assert on == off


@pytest.mark.parametrize(
    "algorithm",
    [
        {"kind": "ga", "mutations": 0, "crossover": 0.7, "elites": 2},
        {"kind": "ssga", "mutation_rate": 0, "crossover": 1},
        {"kind": "ssga", "mutation_rate": 0, "crossover": 0},
        {"kind": "nsga2", "mutations": 0, "closeness": 1000},
        {"kind": "map-elites", "sigma": 1e-3, "line_sigma": 0, "cells": 300},
    ],
)
def test_without_mutation_every_gene_is_from_a_recorded_parent(algorithm):
    treatment, genomes, checked = toy(algorithm, 5, history={"pedigree": 1000}), {}, 0
    for checkpoint in each_generation(treatment):
        lineage = (run := Run.load(treatment, checkpoint)).recorder.lineage
        ids = lineage.rows["id"]
        for row, genome in zip(lineage.living, run.genomes(), strict=True):
            np.testing.assert_array_equal(genomes.setdefault(ids[row], genome), genome)  # an id is one individual's
            parent, mate = (
                genomes.get(ids[i]) if i != NOBODY else np.inf for i in lineage.rows[["parent", "mate"]][row]
            )
            if lineage.rows["depth"][row] and parent is not None and mate is not None:
                own, mates = abs(genome - parent) < 0.02, abs(genome - mate) < 0.02
                assert (own | mates).all()
                assert own.mean() >= (0 if algorithm["kind"] == "nsga2" else 1 if algorithm["kind"] == "ssga" else 0.5)
                checked += 1
    assert checked > 20


def test_a_neat_child_has_the_links_of_its_first_parent():
    frozen = dict.fromkeys(("add_node", "add_link", "delete_node", "delete_link"), 0)
    growing = toy({"kind": "neat", "add_node": 0.9}, 6)
    treatment = growing.replace(algorithm=growing.algorithm.replace(**frozen), generations=7)
    before = advance(growing, 1, 1).checkpoint
    runs = Run.load(growing, before), Run.load(treatment, advance(treatment, 1, 1, before).checkpoint)
    links = {}
    for run in runs:
        lineage = run.recorder.lineage
        for row, genome in zip(lineage.living, run.state.population.members.values(), strict=True):
            links[lineage.rows["id"][row]] = set(genome.connections)
    children = lineage.rows[lineage.rows["born"] == 7]
    assert len({frozenset(each) for each in links.values()}) > 5
    assert (
        [links[child["id"]] for child in children] == [links[lineage.rows["id"][c["parent"]]] for c in children] != []
    )


@pytest.mark.parametrize("kind", BREEDERS)
def test_kept_ancestors_are_the_genomes_that_lived_and_the_line_ends_in_the_champion(kind):
    treatment, lived = toy({"kind": kind, "population": 16}, 30, history={"pedigree": 20}), {}
    for checkpoint in each_generation(treatment):
        lineage = (run := Run.load(treatment, checkpoint)).recorder.lineage
        lived |= dict(zip(lineage.rows["id"][lineage.living], run.genomes(), strict=True))
    whole = advance(treatment, 1, 1)
    assert whole.checkpoint == checkpoint
    champion = [each for each in whole.champions if each.leads][-1].genome
    ancestry = ancestry_of(run, Controller("", Toy(), treatment.network, champion), "")
    line = ancestry.rows[ancestry.line]
    assert line["depth"].tolist() == list(range(len(line)))
    assert np.all(lived[line["id"][-1]] == champion)
    assert len(ancestry.controllers) > 1
    for row, controller in ancestry.controllers.items():
        assert np.all(controller.genome == lived[ancestry.rows["id"][row]])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(size=st.integers(2, 12), turnover=st.floats(0.1, 1), seed=st.integers(0, 99))
def test_a_pruned_tree_is_bounded_and_names_only_true_ancestors(size, turnover, seed):
    rng, lineage = np.random.default_rng(seed), lineages.Lineage(History(ancestors=8), 10)
    lineage.add(Descent.of_founders(np.zeros(size)), 1, list)
    living, truth, most = np.arange(size), dict.fromkeys(range(size), (NOBODY, NOBODY)), 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lineages, "LONGEST_LINE", 16)
        for generation in range(2, 200):
            parents, new = rng.integers(size, size=(size, 2)), len(truth) + np.arange(size)
            members = np.arange(size) + size * (rng.random(size) < turnover)
            lineage.add(Descent(size, parents, np.zeros(size), members, living[:, None]), generation, list)
            truth |= dict(zip(new.tolist(), living[parents].tolist(), strict=True))
            living, most = np.r_[living, new][members], max(most, len(lineage.rows))
            if generation == 50:
                lineage.champion, champion = lineage.living[0], living[0]
    ids = lineage.rows["id"]
    assert (ids[lineage.living].tolist(), ids[lineage.champion]) == (living.tolist(), champion)
    assert most <= 1.25 * (2 * 16 + 10 + 3 * size + 1) + 3 * size
    assert len(lineage.genomes) <= 10
    assert all(genome == ids[row] for row, genome in lineage.genomes.items())
    for own, parent, mate, _, depth, _ in lineage.rows.tolist():
        assert mate == NOBODY or ids[mate] == truth[own][1]
        assert (parent == NOBODY) == (depth == 0)
        for _ in range(depth and depth - lineage.rows["depth"][parent]):
            own = truth[own][0]
        assert parent == NOBODY or own == ids[parent]


def test_each_cases_score_and_decisions_and_the_behavioural_diversity_are_those_of_the_populations():
    treatment = toy({"kind": "ga", "mutation_size": 0.1}, 44, cases={"kind": "random", "count": 16, "jitter": True})
    sums, records = np.zeros((3, 22, 20)), advance(treatment, 1, 1).records
    for generation, checkpoint in enumerate(each_generation(treatment)):
        population = latest_population(treatment, checkpoint)
        places = [GRADED.index(case.replace(seed=None)) for case in population.cases]
        sums[0, generation // 2, places] += 1
        sums[1, generation // 2, places] += population.fitness.mean(axis=0)
        for event in selection_events(treatment, checkpoint):
            sums[2, generation // 2, places[event.steps[-1].case]] += (not event.tied) / 100
    found = case_history([Run.load(treatment, checkpoint)])
    assert (found.span, found.axis, found.values[[0, -1]].tolist()) == (2, "Shift", [0.01, 0.2])
    np.testing.assert_allclose([found.scores, found.deciding], sums[1:] / np.where(sums[0], sums[0], np.nan), 1e-5)
    firsts = np.clip([[each.genome[0] / 2 + 0.5] for each in population.controllers], 0, 1)
    assert records[-1]["behavioural_diversity"] == pytest.approx(pdist(firsts).mean() / 2**0.5, 1e-4)


def test_a_lineage_that_loops_is_refused_and_a_run_from_before_lineages_starts_one():
    treatment = toy("ga", 4)
    saved = checkpoints.decode(advance(treatment, 1, 1, None, Until(2)).checkpoint)
    older = {name: value for name, value in saved.items() if not name.startswith("history/")}
    rows = Run.load(treatment, advance(treatment, 1, 1, checkpoints.encode(older)).checkpoint).recorder.lineage.rows
    assert (rows["born"].tolist(), rows["depth"].tolist()) == (
        [2] * 50 + [3] * 50 + [4] * 50,
        [0] * 50 + [1] * 50 + [2] * 50,
    )
    saved["history/lineage/rows"].view(lineages.ROW)["parent"][7] = 7
    with pytest.raises(UserError, match="damaged"):
        Run.load(treatment, checkpoints.encode(saved))
