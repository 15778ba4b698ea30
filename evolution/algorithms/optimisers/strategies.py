"""Evolution strategies: a centre moves toward the better of the samples drawn around it (Salimans et al. 2017)."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evolution.algorithms.algorithm import Algorithm, Asking, Shape, population_setting
from evolution.algorithms.moment import Fitness, Moment
from evolution.algorithms.state import State, array, unsaved
from sim.networks.shapes import Genome, Genomes, Weights
from sim.settings import ASSUMED, EVOYARD, PAPER, setting

NOISE_TABLE = 2**22  # over twice the longest genome
ADAM_MOMENTUM, ADAM_SCALE, ADAM_EPSILON = 0.9, 0.999, 1e-8


@dataclass
class CentredState(State):
    centre: Any = array("genes")  # the best guess


@dataclass
class StrategyState(CentredState):
    genomes: Any = unsaved()  # they can be drawn again
    origin: Any = array("genes")  # the centre before it last moved


@dataclass
class AdamState(StrategyState):
    momentum: Any = array("genes")
    scale: Any = array("genes")
    moves: Any = None


class Centred(Algorithm):
    """It starts from one genome, and samples around a centre."""

    generational = True
    state_type: ClassVar[type[CentredState]]

    @property
    def founders(self) -> int:
        return 1

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return self.state_type(centre=np.array(founders[0], np.float32))

    def favourites(self, state: CentredState, now: Moment, count: int) -> list[Genome]:
        return [state.centre.astype(np.float32), *super().favourites(state, now, count - 1)]


class Strategy(Centred):
    """Its samples are the centre plus noise that can be drawn again."""

    state_type: ClassVar[type[StrategyState]] = StrategyState

    def sigma_at(self, now: Moment) -> float:
        raise NotImplementedError

    def sample(self, origin: Weights, now: Moment) -> tuple[Weights, Weights]:
        """The population, and the unit noise behind it."""
        raise NotImplementedError

    def move(self, state: Any, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        """What to add to the centre."""
        raise NotImplementedError

    def step(self, state: StrategyState, now: Moment) -> Asking:
        state.origin = state.centre
        state.genomes, noise = self.sample(state.origin, now)
        state.fitness = (yield state.genomes).fitness
        state.centre = state.origin + self.move(state, noise, now.combine(state.fitness), now)
        return {"sigma": self.sigma_at(now)}

    def genomes(self, state: StrategyState, now: Moment) -> Genomes:
        return self.sample(state.origin, now)[0] if state.genomes is None else state.genomes


class PlainStrategy(Strategy, kind="es", title="Evolution strategy"):
    """The centre and samples around it; it follows their scores (Akinci and Philippides 2019)."""

    population: int = population_setting(30, PAPER, least=3)
    sigma: float = setting(
        2.0, ge=1e-6, le=100, source=ASSUMED, help="The samples' standard deviation. The paper may mean 1.414."
    )
    learning_rate: float = setting(
        0.33,
        gt=0,
        le=100,
        source=ASSUMED,
        help="The paper's alpha is 0.5, but on a scale of scores that it does not give.",
    )
    scaling: Literal["summed", "standardised", "centred", "raw"] = setting(
        "summed",
        source=ASSUMED,
        label="Score scaling",
        help="How scores weigh samples. centred takes away their mean, and standardised also divides by their spread. "
        "Those and raw average over the samples. summed adds up the standardised ones, as the paper's prose does.",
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

    def move(self, state: Any, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        offsets = scores[1:] - scores[1]  # exactly 0 if all are equal, which their distance from the mean may not be
        weights = scores[1:] if self.scaling == "raw" else offsets - offsets.mean()
        if self.scaling in ("summed", "standardised"):
            weights /= offsets.std() or 1
        samples = 1 if self.scaling == "summed" else len(noise)
        return (weights * self.learning_rate / (samples * self.sigma)).astype(np.float32) @ noise


def decay_setting(of: str) -> float:
    return setting(1.0, ge=1e-3, le=1, source=EVOYARD, advanced=True, help=f"The share of {of} left at the horizon.")


class Paired(Strategy):
    """The second half of its samples are the opposites of the first."""

    def check(self, genes: int) -> None:
        if self.population % 2:
            raise ValueError(f"population is {self.population}, but must be even, as samples come in pairs.")

    def sample(self, origin: Weights, now: Moment) -> tuple[Weights, Weights]:
        noise = gaussian_noise(self.population // 2, len(origin), now)
        genomes = noise * (self.sigma_at(now) * np.array([1, -1], np.float32))[:, None, None]
        genomes += origin
        return genomes.reshape(self.population, -1), noise


class AdamStrategy(Paired, kind="adam-es", title="Mirrored ES with Adam"):
    """Samples come in opposite pairs and count by rank, and Adam follows the gradient that they estimate."""

    state_type = AdamState

    population: int = population_setting(64, EVOYARD)
    sigma: float = setting(0.1, ge=1e-6, le=100, source=EVOYARD, help="The samples' standard deviation.")
    learning_rate: float = setting(0.03, gt=0, le=100, source=EVOYARD, help="About how far a gene can move in a step.")
    weight_decay: float = setting(
        0.0, ge=0, le=1, source=EVOYARD, advanced=True, help="Genes shrink by this times the learning rate each step."
    )
    sigma_decay: float = decay_setting("sigma")
    rate_decay: float = decay_setting("the learning rate")

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        centre = np.array(founders[0], np.float32)
        return AdamState(centre=centre, momentum=np.zeros_like(centre), scale=np.zeros_like(centre), moves=0)

    def sigma_at(self, now: Moment) -> float:
        return float(self.sigma * self.sigma_decay**now.progress)

    def move(self, state: Any, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        ordered = np.sort(scores)  # equal scores share a rank
        ranks = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(scores))
        gradient = ((ranks[: len(noise)] - ranks[len(noise) :]) / len(scores)).astype(np.float32) @ noise
        state.moves += 1
        state.momentum += (1 - ADAM_MOMENTUM) * (gradient - state.momentum)
        state.scale += (1 - ADAM_SCALE) * (gradient**2 - state.scale)
        momentum = state.momentum / (1 - ADAM_MOMENTUM**state.moves)
        scale = np.sqrt(state.scale / (1 - ADAM_SCALE**state.moves)) + ADAM_EPSILON
        rate = self.learning_rate * self.rate_decay**now.progress
        return rate * momentum / scale - min(1.0, rate * self.weight_decay) * state.origin


class RandomSearch(Paired, kind="ars", title="Augmented random search"):
    """Follows the best few of many opposite pairs of samples, with normalised sensors (Mania et al. 2018, V2-t)."""

    normalises = True

    population: int = population_setting(64, EVOYARD)
    top: int = setting(
        8, ge=1, le=2_500, source=EVOYARD, label="Pairs followed", help="How many of the best pairs move the centre."
    )
    sigma: float = setting(0.03, ge=1e-6, le=100, source=EVOYARD, help="The samples' standard deviation.")
    learning_rate: float = setting(
        0.02, gt=0, le=100, source=EVOYARD, help="The step, for a difference of one standard deviation in score."
    )
    sigma_decay: float = decay_setting("sigma")
    rate_decay: float = decay_setting("the learning rate")

    def sigma_at(self, now: Moment) -> float:
        return float(self.sigma * self.sigma_decay**now.progress)

    def move(self, state: Any, noise: Weights, scores: Fitness, now: Moment) -> Weights:
        pairs = scores.reshape(2, -1)
        best = np.argsort(-pairs.max(axis=0), kind="stable")[: self.top]
        kept = pairs[:, best]
        rate = self.learning_rate * self.rate_decay**now.progress / (len(best) * (kept.std() or 1))
        return (rate * (kept[0] - kept[1])).astype(np.float32) @ noise[best]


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
