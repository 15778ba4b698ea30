"""The steady-state genetic algorithm of Akinci and Philippides 2019."""

from bisect import bisect

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, population_setting
from evolution.algorithms.descent import NOBODY, Descent
from evolution.algorithms.moment import Fitness, Moment
from evolution.algorithms.optimisers.genetic import mutated_loci
from evolution.algorithms.state import State
from sim.settings import ASSUMED, PAPER, setting

LEAST_SHARE = 0.01  # of the range of scores; it is added to every share of a roulette wheel, so that none is 0
MASK_TABLE = 4_096  # crossover masks are stretches of one draw, this much longer than a genome


class SteadyState(Algorithm, kind="ssga", title="Steady-state GA"):
    """Two children at a time replace two of the weaker members (Akinci and Philippides 2019).

    A generation scores every member on its new cases, then makes as many children as there are members.
    """

    breeds = True

    population: int = population_setting(30, PAPER)
    crossover: float = setting(
        0.8, ge=0, le=1, source=PAPER, help="The first child's share of genes from the first parent."
    )
    complementary: bool = setting(
        True, source=ASSUMED, advanced=True, help="The second child gets the other genes, and not a draw of its own."
    )
    mutation_rate: float = setting(0.0035, ge=0, le=1, source=ASSUMED, help="The chance that each gene mutates.")
    mutation_size: float = setting(
        1.0, gt=0, le=100, source=ASSUMED, advanced=True, help="A mutation adds between minus and plus this."
    )

    @property
    def evaluations(self) -> int:
        return self.population + self.population // 2 * 2

    def step(self, state: State, now: Moment) -> Asking:
        rng, genomes = now.rng("variation"), state.genomes
        steps, genes = self.population // 2, genomes.shape[1]
        # Every draw is made before the loop, which then has little to do between episodes.
        spins = rng.random((steps, 2, 2)).tolist()
        swapped = np.flatnonzero(rng.random(genes + MASK_TABLE, np.float32) >= self.crossover)
        shifts = rng.integers(MASK_TABLE, size=(steps, 1 if self.complementary else 2))
        masks = [
            [swapped[slice(*swapped.searchsorted((at, at + genes)))] - at for at in row] for row in shifts.tolist()
        ]
        loci = np.sort(mutated_loci(steps * 2 * genes, self.mutation_rate, rng))
        changes = self.mutation_size * (2 * rng.random(len(loci), np.float32) - 1)
        edges = loci.searchsorted(np.arange(steps + 1) * 2 * genes).tolist()
        loci %= 2 * genes

        elders = 0 if state.fitness is None else self.population
        state.fitness = fitness = (yield genomes).fitness.copy()
        combined, members, former = now.combine(fitness), list(range(self.population)), {}
        born = combined[elders:].tolist()
        couples = [(NOBODY, NOBODY)] * len(born)
        for step, (for_parents, for_losers) in enumerate(spins):
            first, second = roulette(combined, *for_parents)
            losers = roulette(-combined, *for_losers)
            main, other = (second, first) if self.complementary else (first, second)  # the second child's parents
            children, one, two = genomes.take((first, main), axis=0), masks[step][0], masks[step][-1]
            children[0][one], children[1][two] = genomes[second][one], genomes[other][two]
            mutated = slice(edges[step], edges[step + 1])
            children.reshape(-1)[loci[mutated]] += changes[mutated]
            scores = (yield children).fitness
            couples += [(members[first], members[second]), (members[main], members[other])]
            for child, (loser, total) in enumerate(zip(losers, now.combine(scores).tolist(), strict=True)):
                if members[loser] < elders:
                    former[loser] = genomes[loser].copy()
                members[loser] = elders + len(born)
                born.append(total)
                genomes[loser], fitness[loser], combined[loser] = children[child], scores[child], total
        parents = np.array(couples)[:, :: 1 if self.crossover >= 0.5 else -1]
        state.descent = Descent(elders, parents, np.array(born), np.array(members), former)
        return {}


def roulette(scores: Fitness, spin: float, next_spin: float) -> tuple[int, int]:
    """Two different individuals, with chances in proportion to their lead over the worst. Spins are in [0, 1)."""
    worst, last = float(scores[scores.argmin()]), len(scores) - 1
    least = LEAST_SHARE * (float(scores[scores.argmax()]) - worst) or 1
    ends = (scores - (worst - least)).cumsum().data  # single items come far quicker from a memoryview
    first = bisect(ends, spin * ends[last], hi=last)
    start = ends[first - 1] if first else 0
    point = next_spin * (ends[last] - (ends[first] - start))
    return first, bisect(ends, point if point < start else point - start + ends[first], hi=last)
