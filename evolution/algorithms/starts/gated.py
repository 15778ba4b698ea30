"""An LSTM that starts as an RNN, and may then learn to use its gates."""

from functools import cache

import numpy as np

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.encoding import Frozen
from evolution.algorithms.starts.start import RandomStart
from sim.networks.shapes import Genomes, Lstm, Network, Weights
from sim.settings import EVOYARD, setting

GATES = {"input": 0, "forget": 1, "output": 3}  # their places in a layer's block


class RnnStart(RandomStart, kind="rnn", title="LSTM as an RNN"):
    """The input and output gates start open and the forget gate shut, whatever the layer senses."""

    has_metrics = True

    gate_bias: float = setting(
        5.0, gt=0, le=30, source=EVOYARD, help="How firmly the gates start open or shut: 5 means 99.3%."
    )
    freeze_input: bool = setting(False, source=EVOYARD, help="Keep the input gate as it starts.")
    freeze_forget: bool = setting(False, source=EVOYARD, help="Keep the forget gate as it starts.")
    freeze_output: bool = setting(False, source=EVOYARD, help="Keep the output gate as it starts.")

    @classmethod
    def suits(cls, network: Network) -> bool:
        return isinstance(network, Lstm)

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Weights:
        gate, template = _gates(shape, self.gate_bias)
        return np.where(gate >= 0, template, np.asarray(super().founders(shape, count, rng)))

    def frozen(self, shape: Shape) -> Frozen | None:
        gate, template = _gates(shape, self.gate_bias)
        held = [place for name, place in GATES.items() if getattr(self, f"freeze_{name}")]
        return Frozen(np.isin(gate, held), template) if held else None

    def metrics(self, shape: Shape, genomes: Genomes) -> dict[str, float]:
        gate, template = _gates(shape, self.gate_bias)
        offsets = np.asarray(genomes) - template
        squares = np.einsum("ij,ij->j", offsets, offsets) / len(offsets)
        return {f"{name}_gate_moved": float(np.sqrt(squares[gate == place].mean())) for name, place in GATES.items()}


@cache
def _gates(shape: Shape, bias: float) -> tuple[Weights, Weights]:
    """For each gene, the place of its gate (-1 if it has none) and its first value."""
    assert isinstance(shape.network, Lstm)
    gate, template = np.full(shape.genes, -1, np.float32), np.zeros(shape.genes, np.float32)
    blocks = (shape.network.split(genes, shape.inputs, shape.outputs)[:-1] for genes in (gate, template))
    for places, values in zip(*blocks, strict=True):
        for name, place in GATES.items():
            places[:, place] = place
            values[-1, place] = -bias if name == "forget" else bias
    return gate, template
