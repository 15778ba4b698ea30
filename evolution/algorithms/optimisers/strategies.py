"""Evolution strategies: a centre moves toward the better of the samples drawn around it (Salimans et al. 2017)."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evolution.algorithms.algorithm import Algorithm, Score, Shape, State, population_setting
from evolution.algorithms.moment import Fitness, Moment
from sim.networks.shapes import Genome, Genomes, Weights
from sim.settings import ASSUMED, EVOYARD, PAPER, setting

NOISE_TABLE = 2**22  # over twice the longest genome
ADAM_MOMENTUM, ADAM_SCALE, ADAM_EPSILON = 0.9, 0.999, 1e-8


class Centred(Algorithm):
    """Its state has a "centre", which is its best guess."""

    generational = True

    @property
    def founders(self) -> int:
        return 1

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return {"centre": np.array(founders[0], np.float32)}

    def favourites(self, state: State, now: Moment, count: int) -> list[Genome]:
        return [state["centre"].astype(np.float32), *super().favourites(state, now, count - 1)]


class Strategy(Centred):
    """A checkpoint leaves the population out, as it can be drawn again from "origin", the centre before it moved."""

    def sigma_at(self, now: Moment) -> float:
        raise NotImplementedError

    def sample(self, origin: Weights, now: Moment) -> tuple[Weights, Weights]:
        """The population, and the unit noise behind it."""
        raise NotImplementedError

    def move(self, state: State, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        """What to add to the centre."""
        raise NotImplementedError

    def step(self, state: State, now: Moment, score: Score) -> dict[str, float]:
        state["origin"] = state["centre"]
        state["genomes"], noise = self.sample(state["origin"], now)
        state["fitness"] = score(state["genomes"])
        state["centre"] = state["origin"] + self.move(state, noise, now.combine(state["fitness"]), now)
        return {"sigma": self.sigma_at(now)}

    def genomes(self, state: State, now: Moment) -> Genomes:
        return state["genomes"] if "genomes" in state else self.sample(state["origin"], now)[0]

    def pack(self, state: State) -> State:
        return {name: value for name, value in state.items() if name != "genomes"}


class PlainStrategy(Strategy, kind="es", title="Evolution strategy"):
    """The centre and samples around it; it follows their scores (Akinci and Philippides 2019)."""

    population: int = population_setting(30, PAPER, least=3)
    sigma: float = setting(
        2.0, ge=1e-6, le=100, source=ASSUMED, help="The samples' standard deviation. The paper may mean 1.414."
    )
    learning_rate: float = setting(0.5, gt=0, le=100, source=PAPER, help="The paper's alpha.")
    scaling: Literal["standardised", "centred", "raw"] = setting(
        "standardised",
        source=ASSUMED,
        label="Score scaling",
        help="How scores weigh samples. centred takes away their mean, and standardised also divides by their spread.",
    )

    def sigma_at(self, now: Moment) -> float:
        return self.sigma

    def sample(self, origin: Weights, now: Moment) -> tuple[Weights, Weights]:
        noise = gaussian_noise(self.population - 1, len(origin), now)
        genomes = np.empty((self.population, len(origin)), np.float32)
        genomes[0] = 0
        np.multiply(noise, self.sigma, out=genomes[1:])
        genomes += origin
        return genomes, noise

    def move(self, state: State, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        offsets = scores[1:] - scores[1]  # exactly 0 if all are equal, which their distance from the mean may not be
        weights = scores[1:] if self.scaling == "raw" else offsets - offsets.mean()
        if self.scaling == "standardised":
            weights /= offsets.std() or 1
        return (weights * self.learning_rate / (len(noise) * self.sigma)).astype(np.float32) @ noise


class AdamStrategy(Strategy, kind="adam-es", title="Mirrored ES with Adam"):
    """Samples come in opposite pairs and count by rank, and Adam follows the gradient that they estimate."""

    population: int = population_setting(64, EVOYARD)
    sigma: float = setting(0.1, ge=1e-6, le=100, source=EVOYARD, help="The samples' standard deviation.")
    learning_rate: float = setting(0.03, gt=0, le=100, source=EVOYARD, help="About how far a gene can move in a step.")
    weight_decay: float = setting(
        0.0, ge=0, le=1, source=EVOYARD, advanced=True, help="Genes shrink by this times the learning rate each step."
    )
    sigma_decay: float = setting(
        1.0, ge=1e-3, le=1, source=EVOYARD, advanced=True, help="The share of sigma that is left at the horizon."
    )
    rate_decay: float = setting(
        1.0, ge=1e-3, le=1, source=EVOYARD, advanced=True, help="The share of the learning rate left at the horizon."
    )

    def check(self, genes: int) -> None:
        if self.population % 2:
            raise ValueError(f"population is {self.population}, but must be even, as samples come in pairs.")

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        state = super().begin(founders, shape, now)
        return state | {"momentum": np.zeros_like(state["centre"]), "scale": np.zeros_like(state["centre"]), "moves": 0}

    def sigma_at(self, now: Moment) -> float:
        return float(self.sigma * self.sigma_decay**now.progress)

    def sample(self, origin: Weights, now: Moment) -> tuple[Weights, Weights]:
        noise = gaussian_noise(self.population // 2, len(origin), now)
        genomes = noise * (self.sigma_at(now) * np.array([1, -1], np.float32))[:, None, None]
        genomes += origin
        return genomes.reshape(self.population, -1), noise

    def move(self, state: State, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        ordered = np.sort(scores)  # equal scores share a rank
        ranks = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(scores))
        gradient = ((ranks[: len(noise)] - ranks[len(noise) :]) / len(scores)).astype(np.float32) @ noise
        state["moves"] += 1
        state["momentum"] += (1 - ADAM_MOMENTUM) * (gradient - state["momentum"])
        state["scale"] += (1 - ADAM_SCALE) * (gradient**2 - state["scale"])
        momentum = state["momentum"] / (1 - ADAM_MOMENTUM ** state["moves"])
        scale = np.sqrt(state["scale"] / (1 - ADAM_SCALE ** state["moves"])) + ADAM_EPSILON
        rate = self.learning_rate * self.rate_decay**now.progress
        return rate * momentum / scale - min(1.0, rate * self.weight_decay) * state["origin"]


def gaussian_noise(rows: int, genes: int, now: Moment) -> Weights:
    """Random stretches of one fixed table, as in Salimans et al.: copying is far quicker than drawing."""
    stretches = _stretches(genes)
    return stretches[now.rng("noise").integers(len(stretches), size=rows)]


@cache
def _stretches(genes: int) -> Weights:
    return sliding_window_view(_noise_table(), genes)


@cache
def _noise_table() -> Weights:
    return np.random.default_rng(0).standard_normal(NOISE_TABLE, np.float32)
