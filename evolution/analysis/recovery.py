"""Recovery from damage by trial and error on a map of behaviour (Cully et al. 2015).

The map is a prior. A Gaussian process over behaviours learns how far each elite now falls short of its mapped score.
"""

from dataclasses import dataclass, replace

import numpy as np

from evolution.algorithms.moment import Fitness
from evolution.studies.maps import BehaviourMap
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.workers import Workers, in_turn

# Scores are scaled to run from 0 at the map's worst elite to 1 at its best, and behaviours from 0 to 1.
REACH = 0.1  # the Matérn kernel's length. With the paper's 0.4, one bad trial condemns most of a rough map.
CURIOSITY = 0.05  # what a standard deviation of doubt is worth
NOISE = 0.001  # the variance of a trial
ENOUGH = 0.95  # it stops at this share of the best that it can still hope for, which is no more than was mapped
MOST_TRIALS = 12


@dataclass(frozen=True, eq=False)
class Trial:
    elite: int
    controller: Controller
    score: float
    expected: Fitness  # of every elite, after this trial


def recover(
    found: BehaviourMap, case: Case, workers: Workers, engine: str | None = None, trials: int = MOST_TRIALS
) -> list[Trial]:
    """Each trial is one episode of one elite in `case`, which holds the damage. The best of them is the answer."""
    task = found.task.replace(engine=engine) if engine else found.task
    task.prepare(workers)
    places, low = found.grid.scaled(found.behaviours).clip(0, 1), float(found.scores.min())
    span = float(np.ptp(found.scores)) or 1.0
    mean = prior = (found.scores - low) / span
    doubt, done, tried, results = np.ones(len(prior)), list[Trial](), list[int](), list[float]()
    for _, portion in in_turn(range(min(trials, len(prior))), workers):
        promise = mean + CURIOSITY * doubt
        promise[tried] = -np.inf  # an episode would only repeat itself
        tried.append(elite := int(promise.argmax()))
        controller = replace(found.controller(elite), task=task)
        score = found.objective.applied(
            task.evaluate(found.network, [controller.genome], [case], portion)
        ).fitness.item()
        results.append(max((score - low) / span, 0))  # or one that diverged would darken the whole map
        shift, doubt = posterior(places, places[tried], np.array(results) - prior[tried])
        mean = prior + shift
        done.append(Trial(elite, controller, score, low + span * mean))
        if max(results) >= ENOUGH * np.minimum(mean + doubt, prior).max():
            break
    return done


def posterior(places: Fitness, tried: Fitness, values: Fitness) -> tuple[Fitness, Fitness]:
    """The mean and standard deviation at each place, of a process with no prior mean that took those values."""
    across = _matern(places, tried)
    weights = np.linalg.solve(_matern(tried, tried) + NOISE * np.eye(len(tried)), across.T).T
    return weights @ values, np.sqrt((1 - (weights * across).sum(axis=1)).clip(0))


def _matern(some: Fitness, others: Fitness) -> Fitness:
    """Of order 5/2."""
    distances = 5**0.5 / REACH * np.linalg.norm(some[:, None] - others, axis=2)
    return (1 + distances + distances**2 / 3) * np.exp(-distances)
