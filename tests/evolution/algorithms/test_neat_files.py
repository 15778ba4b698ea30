"""neat-python's own files, judged by neat-python."""

import random

import gymnasium
import neat
import numpy as np
import pytest
from neat.export import export_network_json

from evolution import api
from evolution.runs.advance import advance
from evolution.runs.run import Run
from tests.evolution import tiny

ACTIVATIONS = "tanh relu sigmoid identity clamped sin gauss elu lelu selu softplus abs hat"
CONFIG = """
[NEAT]
pop_size = 20
fitness_criterion = max
fitness_threshold = 200
reset_on_extinction = 0
no_fitness_termination = False

[DefaultGenome]
num_inputs = {inputs}
num_hidden = 2
num_outputs = {outputs}
initial_connection = partial_direct 0.5
feed_forward = {feed_forward}
compatibility_disjoint_coefficient = 1.0
compatibility_weight_coefficient = 1.0
conn_add_prob = 0.6
conn_delete_prob = 0.1
node_add_prob = 0.4
node_delete_prob = 0.1
activation_default = clamped
activation_options = {activations}
activation_mutate_rate = 0.3
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0.0
enabled_default = True
enabled_mutate_rate = 0.01
{genes}

[DefaultSpeciesSet]
compatibility_threshold = 30.0

[DefaultStagnation]
species_fitness_func = mean
max_stagnation = 15
species_elitism = 4

[DefaultReproduction]
elitism = 2
survival_threshold = 0.2
min_species_size = 2
"""
GENE = {
    "init_mean": 0,
    "init_stdev": 1,
    "replace_rate": 0.02,
    "mutate_rate": 0.7,
    "mutate_power": 0.4,
    "max_value": 8,
    "min_value": -8,
}


def write_config(path, feed_forward=True, inputs=8, outputs=4):
    genes = "\n".join(
        f"{gene}_{key} = {value}" for gene in ("weight", "bias", "response") for key, value in GENE.items()
    )
    path.write_text(
        CONFIG.format(activations=ACTIVATIONS, genes=genes, feed_forward=feed_forward, inputs=inputs, outputs=outputs)
    )
    return neat.Config(
        neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation, str(path)
    )


def test_a_config_gives_neat_python_the_settings_that_it_would_read_itself(tmp_path):
    theirs = write_config(tmp_path / "config")
    [treatment] = api.Design.load(tmp_path / "config").treatments
    assert (treatment.task.kind, treatment.target_fitness, treatment.network.recurrent) == ("lander", 200, False)
    checkpoint = advance(treatment.with_generations(3), 1, 1).checkpoint
    ours = Run.load(treatment, checkpoint).state.population.config
    for line in (tmp_path / "config").read_text().split("[DefaultGenome]")[1].split("[")[0].split("\n"):
        if (key := line.partition(" =")[0]) and key != "initial_connection":
            mine, their = (getattr(config.genome_config, key) for config in (ours, theirs))
            assert str(mine).lower() == str(their).lower() or mine == their, key
    assert (ours.genome_config.connection_fraction, treatment.algorithm.elites) == (0.5, 2)


@pytest.mark.parametrize("feed_forward", [True, False])
def test_an_exported_genome_scores_as_it_does_there(tmp_path, evoyard, feed_forward):
    config, before = write_config(tmp_path / "config", feed_forward, 4, 2), random.getstate()
    population = neat.Population(config, seed=3)
    population.run(lambda genomes, _: [setattr(g, "fitness", len(g.connections)) for _, g in genomes], 12)
    random.setstate(before)
    kind, scores = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork, []
    for genome in list(population.population.values())[:8]:
        export_network_json(network := kind.create(genome, config), "genome.json")
        environment = gymnasium.make("CartPole-v1")
        (seen, _), total, over = environment.reset(seed=5), 0, False
        while not over:
            seen, reward, terminated, truncated, _ = environment.step(int(np.argmax(network.activate(seen.tolist()))))
            total, over = total + reward, terminated or truncated
        evoyard("convert", "genome.json", "--task", "gymnasium", "--out", "pole.json", "--overwrite")
        scores.append((api.replay("pole.json", api.Case(seed=5)).fitness, total))
    np.testing.assert_array_equal(*zip(*scores, strict=True))
    assert "Name its task" in evoyard("evaluate", "genome.json", code=2).err


def test_a_config_that_cannot_be_followed_names_the_cause(tmp_path):
    write_config(path := tmp_path / "config")
    text = path.read_text()
    for old, new, message in (
        ("aggregation_options = sum", "aggregation_options = sum max", "nodes can only sum"),
        ("num_inputs = 8", "num_inputs = 3", "fit no built-in task"),
        ("pop_size = 20", "pop_size = many", "population"),
        ("[DefaultStagnation]", "[Other]", "lacks"),
    ):
        path.write_text(text.replace(old, new))
        with pytest.raises(api.UserError, match=message):
            api.Design.load(path)


@pytest.mark.parametrize("kind", ["ga", "ssga", "es", "adam-es", "cma-es", "neat"])
def test_every_algorithm_stops_at_its_target(kind):
    treatment = tiny.treatment(algorithm=kind, generations=12)
    best = [record["best_fitness"] for record in advance(treatment, 1, 1).records]
    stopped = advance(treatment.replace(target_fitness=max(best)), 1, 1)
    assert len(stopped.records) == stopped.champions[-1].generation == 1 + np.argmax(best)
