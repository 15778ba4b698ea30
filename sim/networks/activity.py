"""Names the columns of a replay's `activity`."""

from sim.networks.graph import Graph
from sim.networks.shapes import Genome, Layered, Network

LSTM_PARTS = ("input gate", "forget gate", "candidate", "output gate", "cell", "output")


def layout(network: Network, genome: Genome, inputs: int, outputs: int) -> list[dict[str, slice]]:
    """For each hidden layer, the columns of each of its parts. Every layer has an "output"; a graph is one layer."""
    if isinstance(genome, Graph):
        return [{"output": slice(outputs, len(genome.biases))}]
    assert isinstance(network, Layered)
    layers, start = [], 0
    for layer in network.stack(inputs, outputs)[:-1]:
        parts = LSTM_PARTS if layer.gates > 1 else LSTM_PARTS[-1:]
        edges = range(start, start + (len(parts) + 1) * layer.units, layer.units)
        layers.append({part: slice(edges[i], edges[i + 1]) for i, part in enumerate(parts)})
        start = edges[-1]
    return layers
