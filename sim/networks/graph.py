"""A recurrent network of any shape, as NEAT evolves them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sim.settings import Settings

MAX_NODES = 2_000
MAX_LINKS = 50_000

GraphActivation = Literal["relu", "tanh", "sigmoid", "identity"]


class Graph(Settings):
    """Values are numbered inputs first, then outputs, then hidden nodes.

    All nodes update at once from the last step's values and this step's inputs, as in neat-python: a node becomes
    activation(bias + sum), tanh means tanh(2.5 z), sigmoid means sigmoid(5 z), and a node with no link in stays 0.
    """

    inputs: int = Field(ge=1, le=MAX_NODES)
    activation: GraphActivation = "relu"
    biases: tuple[float, ...] = Field(min_length=1, max_length=MAX_NODES)  # one for each output and hidden node
    links: tuple[tuple[int, int, float], ...] = Field(max_length=MAX_LINKS)  # (from, to, weight)

    @model_validator(mode="after")
    def _links_join_real_nodes(self) -> Self:
        end = self.inputs + len(self.biases)
        for source, target, _ in self.links:
            if not (0 <= source < end and self.inputs <= target < end):
                raise ValueError(f"the link from {source} to {target} joins nodes that do not exist.")
        return self
