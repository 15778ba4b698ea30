"""A network of any shape, as NEAT evolves them."""

from graphlib import CycleError, TopologicalSorter
from typing import Literal, Self

from pydantic import Field, model_validator

from sim.settings import Settings

MAX_NODES = 2_000
MAX_LINKS = 50_000

GraphActivation = Literal[
    "tanh", "relu", "sigmoid", "identity", "clamped", "sin", "gauss", "elu", "lelu", "selu", "softplus",
    "inv", "log", "exp", "abs", "hat", "square", "cube",
]  # fmt: skip


class Graph(Settings):
    """Values are numbered inputs first, then outputs, then hidden nodes.

    A node becomes activation(bias + sum), with neat-python's activations: tanh means tanh(2.5 z), and sigmoid means
    sigmoid(5 z). In a recurrent network all nodes update at once, from the last step's values and this step's inputs,
    and a node with no link in stays 0. In a feed-forward one they update in turn, from this step's values.
    """

    inputs: int = Field(ge=1, le=MAX_NODES)
    activation: GraphActivation = "relu"  # the same as its network's
    activations: tuple[GraphActivation, ...] = Field((), exclude_if=lambda each: not each)  # if nodes have their own
    biases: tuple[float, ...] = Field(min_length=1, max_length=MAX_NODES)  # one for each output and hidden node
    links: tuple[tuple[int, int, float], ...] = Field(max_length=MAX_LINKS)  # (from, to, weight)

    @model_validator(mode="after")
    def _links_join_real_nodes(self) -> Self:
        if len(self.activations) not in (0, len(self.biases)):
            raise ValueError(f"there are {len(self.activations)} activations for {len(self.biases)} nodes.")
        end = self.inputs + len(self.biases)
        for source, target, _ in self.links:
            if not (0 <= source < end and self.inputs <= target < end):
                raise ValueError(f"the link from {source} to {target} joins nodes that do not exist.")
        return self

    def feed_forward_order(self) -> list[int]:
        """Its nodes, counted from the first output, each after those that feed it. Raises ValueError at a loop."""
        feeders: dict[int, list[int]] = {node: [] for node in range(len(self.biases))}
        for source, target, _ in self.links:
            if source >= self.inputs:
                feeders[target - self.inputs].append(source - self.inputs)
        try:
            return list(TopologicalSorter(feeders).static_order())
        except CycleError:
            raise ValueError("the graph has a loop, so its network must be recurrent.") from None
