"""The shapes that a controller can take, and where each gene sits in its genome."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sim.networks.graph import Graph, GraphActivation
from sim.settings import ASSUMED, AUTHORS, EVOYARD, PAPER, Part, setting

MAX_UNITS = 256
MAX_LAYERS = 4

Weights = NDArray[np.float32]
Genome = Weights | Graph
Genomes = Weights | Sequence[Genome]  # a (controllers, genes) array, or any sequence of genomes
Activation = Literal["tanh", "relu", "sigmoid", "identity"]
Choice = Literal["none", "largest", "sampled"]  # how a task picks one of the outputs, if it does
Sizes = tuple[Annotated[int, Field(ge=1, le=MAX_UNITS)], ...]


@dataclass(frozen=True)
class Layer:
    """A layer's genes are one row-major (rows, gates, units) block.

    Its rows are the inputs, then its own last outputs if it is recurrent, then its biases. An LSTM's four gates are
    input, forget, cell and output. The activation is applied to what is passed on; an RNN also feeds that back, while
    an LSTM feeds back its output as it was before the activation.
    """

    inputs: int
    units: int
    activation: Activation
    biases: int
    recurrent: bool = False
    gates: int = 1

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.inputs + self.units * self.recurrent + self.biases, self.gates, self.units

    @property
    def genes(self) -> int:
        rows, gates, units = self.shape
        return rows * gates * units


class Network(Part):
    """The form of a controller."""

    @property
    def feeds_back(self) -> bool:
        """Whether what its units pass on comes back to them."""
        return False


class Layered(Network):
    """A network of fixed shape, whose genome is a vector of weights. The last layer is always linear."""

    def stack(self, inputs: int, outputs: int) -> list[Layer]:
        raise NotImplementedError

    def genes(self, inputs: int, outputs: int) -> int:
        return sum(layer.genes for layer in self.stack(inputs, outputs))

    def split(self, genome: Weights, inputs: int, outputs: int) -> list[Weights]:
        """Views of each layer's block. Leading axes of `genome` are kept."""
        stack = self.stack(inputs, outputs)
        blocks = np.split(genome, np.cumsum([layer.genes for layer in stack])[:-1], axis=-1)
        return [block.reshape(*genome.shape[:-1], *layer.shape) for block, layer in zip(blocks, stack, strict=True)]


def _sizes(default: tuple[int, ...]) -> Sizes:
    return setting(
        default, min_length=1, max_length=MAX_LAYERS, source=PAPER, unit="units", help="The size of each hidden layer."
    )


class FeedForward(Layered, kind="feedforward", title="Feed-forward"):
    """Fully connected layers with no memory (Moore and Stanton 2018)."""

    layers: Sizes = _sizes((12,))
    activation: Activation = setting("tanh", source=PAPER, help="What each hidden unit does to its sum.")
    bias: bool = setting(False, source=AUTHORS, help="Give every unit a bias.")

    def stack(self, inputs: int, outputs: int) -> list[Layer]:
        hidden = zip((inputs, *self.layers), self.layers, strict=False)
        return [
            *(Layer(before, units, self.activation, int(self.bias)) for before, units in hidden),
            Layer(self.layers[-1], outputs, "identity", int(self.bias)),
        ]


class Linear(Layered, kind="linear", title="Linear"):
    """Each output is a weighted sum of the sensors."""

    bias: bool = setting(True, source=EVOYARD, help="Give every output a bias.")

    def stack(self, inputs: int, outputs: int) -> list[Layer]:
        return [Layer(inputs, outputs, "identity", int(self.bias))]


class Recurrent(Layered):
    """Recurrent layers with two bias vectors each, then an output with none: the lander paper's genome lengths."""

    gates: ClassVar[int]
    layers: Sizes = _sizes((20, 25))
    activation: Activation = setting("relu", source=ASSUMED, help="What is done to each layer's output.")

    def stack(self, inputs: int, outputs: int) -> list[Layer]:
        hidden = zip((inputs, *self.layers), self.layers, strict=False)
        return [
            *(Layer(before, units, self.activation, 2, True, self.gates) for before, units in hidden),
            Layer(self.layers[-1], outputs, "identity", 0),
        ]


class Rnn(Recurrent, kind="rnn", title="RNN"):
    """Layers that see their own last output (Akinci and Philippides 2019)."""

    gates = 1
    activation: Activation = setting(
        "tanh",
        source=EVOYARD,
        help="What each unit does to its sum. The paper has relu, but at its weights' size that loop overflows.",
    )

    @property
    def feeds_back(self) -> bool:
        return True


class Lstm(Recurrent, kind="lstm", title="LSTM"):
    """Long short-term memory layers (Akinci and Philippides 2019)."""

    gates = 4


class GraphNetwork(Network, kind="graph", title="NEAT graph"):
    """A network whose shape evolves. Its genome is a graph."""

    activation: GraphActivation = setting(
        "relu", source=PAPER, help="What each node does to its sum. The functions are neat-python's."
    )
    recurrent: bool = setting(
        True, source=PAPER, help="Links may form loops, and each takes a step. Otherwise the graph is feed-forward."
    )
    precision: Literal["double", "single"] = setting(
        "double",
        source=EVOYARD,
        advanced=True,
        help="When saturated outputs tie: in double precision, as in neat-python, or far sooner, in single.",
    )

    @property
    def feeds_back(self) -> bool:
        return self.recurrent

    def check(self, graph: Graph, inputs: int, outputs: int) -> None:
        """Raise ValueError if the graph is not one of this network's."""
        if graph.inputs != inputs or len(graph.biases) < outputs:
            raise ValueError(f"this network needs a graph with {inputs} inputs and at least {outputs} nodes.")
        if graph.activation != self.activation:
            raise ValueError(
                f'the network\'s activation is "{self.activation}", but the graph\'s is "{graph.activation}". '
                "Make them the same, or leave one out."
            )
