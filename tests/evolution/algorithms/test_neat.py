import random
from threading import Event, Thread

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from neat.nn import RecurrentNetwork

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.moment import Moment
from evolution.algorithms.optimisers.neat.algorithm import Neat
from evolution.algorithms.optimisers.neat.population import NeatPopulation
from evolution.runs.advance import Until, advance
from evolution.runs.driver import drive
from evolution.runs.run import Run
from evolution.runs.treatment import Treatment
from sim.cases import Case
from sim.networks.shapes import GraphNetwork
from sim.task import Task
from tests.evolution.toy import Toy


def drifted(neat, shape, generations, scores):
    """Yields the population after each reproduction."""
    population = NeatPopulation.found(neat, shape, [], Moment(1, 1, 0, 1))
    for generation in range(1, generations + 1):
        population.reproduce(scores(neat.population), Moment(1, 1, generation, 1))
        yield population


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "identity"])
def test_the_compiled_graph_matches_neat_pythons_network_step_for_step(activation):
    task, network = Task.model_validate({"kind": "lander", "steps": 25}), GraphNetwork(activation=activation)
    neat = Neat(population=12, add_node=0.7, delete_link=0.9, toggle_link=0.1)
    *_, population = drifted(neat, Shape(network, 6, 4), 20, np.random.default_rng(0).random)
    compared = 0
    for genome, graph in zip(population.members.values(), population.graphs, strict=True):
        theirs = RecurrentNetwork.create(genome, population.config)
        for frame in task.replay(network, graph, Case(seed=3)).frames[:-1]:
            expected = np.array(theirs.activate(frame["sensors"].tolist()))
            assert frame["outputs"] == pytest.approx(expected, abs=1e-3 * max(1, np.abs(expected).max()))
            compared += 1
    assert compared > 250
    assert max(len(graph.biases) for graph in population.graphs) > 6


@settings(max_examples=25)
@given(
    st.integers(3, 40), st.integers(1, 3), st.sampled_from([0.01, 1.0, 3.0]), st.sampled_from([0, 1_000]), st.booleans()
)
def test_the_population_keeps_its_size_whatever_its_species_do(size, least, compatibility, most, flat):
    neat = Neat(
        population=size,
        least_species_size=least,
        elites=least - 1,
        compatibility=compatibility,
        most_species=most,
        stagnation=1,
        delete_link=1,
    )
    rng = np.random.default_rng(size)
    scores = np.zeros if flat else rng.standard_cauchy
    for population in drifted(neat, Shape(GraphNetwork(), 2, 1), 12, scores):
        species = population.species_set.species.values()
        assert len(population.graphs) == size
        assert sorted(key for kind in species for key in kind.members) == sorted(population.members)
        assert 1 <= len(species) <= size // least


def test_many_species_resume_exactly():
    treatment = Treatment(task=Toy(), algorithm=Neat(compatibility=1, stagnation=3), generations=25)
    whole, checkpoint = advance(treatment, 1, 1), None
    for generation in range(1, 26):
        checkpoint = advance(treatment, 1, 1, checkpoint, Until(generation)).checkpoint
    assert checkpoint == whole.checkpoint
    assert max(Run.load(treatment, checkpoint).state.population.species_set.species) > 8  # some died, and others arose


def test_a_new_stage_resets_stagnation():
    run = Run.begin(Treatment(task=Toy(unlocked=2), algorithm=Neat(compatibility=1), generations=20), 1, 1)
    for _ in range(11):
        drive([run.step()], None)
    assert {(s.last_improved, *s.fitness_history) for s in run.state.population.species_set.species.values()} == {(11,)}


def test_neat_neither_uses_nor_disturbs_the_random_module():
    treatment, before, stop = Treatment(task=Toy(), algorithm="neat", generations=8), random.getstate(), Event()
    alone = advance(treatment, 1, 1).records
    assert random.getstate() == before

    def draw():
        while not stop.wait(1e-4):
            random.random()

    (thread := Thread(target=draw)).start()
    try:
        assert advance(treatment, 1, 1).records == alone
    finally:
        stop.set()
        thread.join()
