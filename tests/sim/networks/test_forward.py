"""The compiled networks, step for step beside plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from sim.cases import Case
from sim.errors import UserError
from sim.networks.activity import layout
from sim.networks.shapes import FeedForward, Linear, Lstm, Rnn
from sim.tasks.quadruped.task import WallTask

TASK = WallTask(steps=25)
ACTIVATIONS = {"tanh": np.tanh, "relu": lambda x: np.maximum(x, 0), "sigmoid": expit, "identity": lambda x: x}


def numpy_steps(network, genome, sensors):
    """Yields each step's outputs, and the parts of each hidden layer."""
    stack, blocks = network.stack(16, 12), network.split(genome.astype(float), 16, 12)
    hidden, cells = [np.zeros(layer.units) for layer in stack], [np.zeros(layer.units) for layer in stack]
    for x in sensors:
        inside = []
        for i, (layer, block) in enumerate(zip(stack, blocks, strict=True)):
            sums = np.tensordot(
                np.concatenate([x, hidden[i] if layer.recurrent else [], np.ones(layer.biases)]), block, 1
            )
            if layer.gates == 4:
                cells[i] = expit(sums[1]) * cells[i] + expit(sums[0]) * np.tanh(sums[2])
                hidden[i] = expit(sums[3]) * np.tanh(cells[i])
                x = ACTIVATIONS[layer.activation](hidden[i])
                inside.append({"output": x, "cell": cells[i], "forget gate": expit(sums[1])})
            else:
                x = hidden[i] = ACTIVATIONS[layer.activation](sums[0])
                inside.append({"output": x})
        yield x, inside[:-1]


shapes = {
    "layers": st.lists(st.integers(1, 45), min_size=1, max_size=3),
    "activation": st.sampled_from(list(ACTIVATIONS)),
}
networks = st.one_of(
    st.builds(Linear, bias=st.booleans()),
    st.builds(FeedForward, bias=st.booleans(), **shapes),
    st.builds(Rnn, **shapes),
    st.builds(Lstm, **shapes),
    st.sampled_from([FeedForward(), Rnn(), Lstm()]),
)


@given(network=networks, seed=st.integers(0, 99))
def test_any_network_matches_numpy(network, seed):
    genome = np.random.default_rng(seed).uniform(-0.2, 0.2, network.genes(16, 12)).astype(np.float32)
    replay = TASK.replay(network, genome, Case())
    columns = layout(network, genome, 16, 12)
    for step, (outputs, inside) in enumerate(numpy_steps(network, genome, replay.frames["sensors"])):
        np.testing.assert_allclose(replay.frames["outputs"][step], outputs, atol=1e-4)
        for parts, where in zip(inside, columns, strict=True):
            for name, values in parts.items():
                np.testing.assert_allclose(replay.activity[step, where[name]], values, atol=1e-4)


def test_genomes_have_the_lander_papers_lengths():
    assert (Rnn().genes(6, 4), Lstm().genes(6, 4)) == (1835, 7040)


def test_a_genome_of_the_wrong_length_is_refused():
    with pytest.raises(UserError, match="takes 336 weights"):
        TASK.replay(FeedForward(), np.zeros(335, np.float32), Case())
