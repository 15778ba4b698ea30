"""How the genes that an algorithm changes become a network's weights."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from evolution.algorithms.algorithm import Algorithm, Shape
from evolution.algorithms.moment import Indices
from evolution.algorithms.normalising import SensorMoments
from sim.networks.shapes import Genomes, Layered, Weights
from sim.settings import EVOYARD, Settings, setting
from sim.task import Task

Reflection = tuple[Indices, Weights]  # each item's twin, and the sign between them


class Encoding(Settings):
    """How genes become weights. In both papers each gene is one weight. Saved controllers always hold weights."""

    mirrored: bool = setting(
        False,
        source=EVOYARD,
        label="Mirror genes",
        help="The left and right sides share their genes, which halves the search. A walker's sides alternate.",
    )
    standardised: bool = setting(
        False,
        source=EVOYARD,
        label="Standardise genes",
        help="Genes weigh each sensor's departure from its usual value, so that changing a gain does not move a bias.",
    )
    normalised: Literal["auto", "on", "off"] = setting(
        "auto",
        source=EVOYARD,
        label="Normalise sensors",
        help="Standardise by each sensor's mean and spread in all training so far. auto means only with ars.",
    )

    @field_validator("normalised", mode="before")
    @classmethod
    def _true_means_on(cls, value: Any) -> Any:
        return ("off", "on")[value] if isinstance(value, bool) else value

    def normalises(self, algorithm: Algorithm) -> bool:
        return algorithm.normalises if self.normalised == "auto" else self.normalised == "on"

    def check(self, shape: Shape, task: Task) -> None:
        if not (self.mirrored or self.standardised or self.normalised == "on"):
            return
        if not isinstance(shape.network, Layered):
            raise ValueError("a graph's encoding cannot be mirrored, standardised or normalised.")
        stack = shape.network.stack(shape.inputs, shape.outputs)
        if self.mirrored and task.mirror is None:
            raise ValueError(f"the {task.kind} task has no mirror image, so its encoding cannot be mirrored.")
        if self.mirrored and any(layer.units % 2 for layer in stack[:-1]):
            raise ValueError("a mirrored encoding pairs hidden units, so each of the layers must have an even size.")
        if self.standardised and not stack[0].biases:
            raise ValueError("a standardised encoding needs a network with biases. Turn bias on.")


@dataclass(frozen=True, eq=False)
class Frozen:
    """Weights that never change."""

    held: NDArray[np.bool_]  # (weights,)
    values: Weights


class Code:
    """Turns genes into weights, and back. Algorithms never see a weight that is frozen, or is another's twin."""

    def __init__(self, encoding: Encoding, shape: Shape, task: Task, frozen: Frozen | None) -> None:
        self._shape = shape
        self._scales = np.array(task.sensor_scales, np.float32).T if encoding.standardised else None
        self._plain = not (frozen or encoding.mirrored)
        self._mirror = _by_name(task.sensors, task.mirror or {}) if encoding.mirrored else None
        self.free = own = np.arange(shape.genes)
        if self._plain:
            return
        twin, sign = _reflection(shape, task) if encoding.mirrored else (own, np.ones(len(own), np.float32))
        held = (twin == own) & (sign < 0)  # only 0 is its own negative
        self._fixed = np.zeros(len(own), np.float32)
        if frozen:
            held, self._fixed = held | frozen.held, frozen.values * frozen.held
        self.free = np.flatnonzero((own <= twin) & ~held)
        self._source = self.free.searchsorted(np.minimum(own, twin)) * ~held
        self._sign = np.where(own <= twin, np.float32(1), sign) * ~held

    def normalise(self, moments: SensorMoments) -> None:
        """From now on, genes weigh sensors on these scales. A network with no biases cannot be centred."""
        shape = self._shape
        assert isinstance(shape.network, Layered)
        if moments:
            self._scales = moments.scales(shape.network.stack(shape.inputs, shape.outputs)[0].biases > 0, self._mirror)

    def weights(self, genomes: Genomes) -> Genomes:
        if self._plain and self._scales is None:
            return genomes
        if self._plain:
            weights = np.array(genomes, np.float32)
        else:
            weights = np.asarray(genomes).take(self._source, axis=1)
            weights *= self._sign
            weights += self._fixed
        if self._scales is not None:
            (centres, spreads), (gains, biases) = self._scales, self._first_layer(weights)
            gains /= spreads[:, None, None]
            biases -= np.einsum("s,nsgu->ngu", centres, gains)
        return weights

    def genes(self, weights: Genomes, as_drawn: bool = False) -> Genomes:
        """The inverse of `weights`. Numbers that were drawn at random are genes as they stand."""
        if self._plain and self._scales is None:
            return weights
        genes = np.array(weights, np.float32)
        if self._scales is not None and not as_drawn:
            (centres, spreads), (gains, biases) = self._scales, self._first_layer(genes)
            biases += np.einsum("s,nsgu->ngu", centres, gains)
            gains *= spreads[:, None, None]
        return genes.take(self.free, axis=1)

    def _first_layer(self, weights: Weights) -> tuple[Weights, Weights]:
        shape = self._shape
        assert isinstance(shape.network, Layered)
        block = shape.network.split(weights, shape.inputs, shape.outputs)[0]
        return block[:, : shape.inputs], block[:, -1]


def _reflection(shape: Shape, task: Task) -> Reflection:
    """Of every weight. A hidden layer's second half mirrors its first."""
    assert isinstance(shape.network, Layered)
    assert task.mirror
    stack, twins, signs = shape.network.stack(shape.inputs, shape.outputs), [], []
    sensors, actuators = (_by_name(names, task.mirror) for names in (task.sensors, task.actuators))
    hidden = [(np.roll(np.arange(n.units), n.units // 2), np.ones(n.units, np.float32)) for n in stack[:-1]]
    places = shape.network.split(np.arange(shape.genes), shape.inputs, shape.outputs)  # type: ignore[arg-type]
    for layer, place, inputs, units in zip(stack, places, [sensors, *hidden], [*hidden, actuators], strict=True):
        rows = np.r_[inputs[0], layer.inputs + units[0][: layer.units * layer.recurrent], -layer.biases : 0]
        row_signs = np.r_[inputs[1], np.ones(len(rows) - layer.inputs)]
        twins.append(place[rows][:, :, units[0]].ravel())
        signs.append(np.broadcast_to(row_signs[:, None, None] * units[1], layer.shape).ravel())
    return np.concatenate(twins, dtype=np.intp), np.concatenate(signs, dtype=np.float32)


def _by_name(names: tuple[str, ...], mirror: dict[str, tuple[str, int]]) -> Reflection:
    images = [mirror.get(name, (name, 1)) for name in names]
    return np.array([names.index(twin) for twin, _ in images]), np.array([sign for _, sign in images], np.float32)
