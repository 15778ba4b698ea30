"""What Moore and Stanton (2018) report. Where they give no number, the bounds are Evoyard's."""

from collections.abc import Iterator

import numpy as np

from evolution.algorithms.lexicase import FuzzyLexicase
from evolution.algorithms.optimisers.genetic import Genetic
from evolution.algorithms.schedules import RandomCases
from evolution.analysis.claims.claim import Claim, Evidence, Paper
from evolution.analysis.claims.findings import Finding, above, alike, below, higher, mostly
from evolution.runs.treatment import Treatment
from sim.tasks.quadruped.task import WallTask

BASELINES = DIRECT, RANDOM, OSCILLATING, _ = "Direct", "Random", "Oscillating", "Comprehensive"
SCORE = "Test score (m)"
ALIKE_SCORES = 0.1  # m, of the 1.2 between stopping at the wall and arriving
ALIKE_SHARE = 0.1  # of the value at 5 environments
FAILING = 25  # percent of arrivals
BANDS = 5  # of wall heights, each of which "all heights" must include


def lexicase(fuzz: float = 1.1, environments: int = 5) -> str:
    return f"{fuzz:g}F {environments}E"


BEST = lexicase()
ONE, TEN, TWENTY = (lexicase(environments=count) for count in (1, 10, 20))
OTHER_FUZZES = [lexicase(fuzz) for fuzz in (1, 1.05, 1.15, 1.5)]


def role_of(treatment: Treatment) -> str:
    task, algorithm, cases = treatment.task, treatment.algorithm, treatment.cases
    if not (isinstance(task, WallTask) and task.goal == "wall" and task.walls >= BANDS):
        return ""
    if task.obstacles != ("wall",) or not isinstance(algorithm, Genetic):
        return ""
    if type(algorithm.selection) is FuzzyLexicase and type(cases) is RandomCases:
        return lexicase(algorithm.selection.fuzz, cases.count)
    if algorithm.selection.kind == "tournament" and (cases.kind == "comprehensive" or cases.size(task) == 1):
        return cases.kind.capitalize()
    return ""


def _beats_the_baselines(evidence: Evidence) -> Iterator[Finding]:
    cohort, name = evidence.cohort, evidence.names[BEST]
    yield from higher(SCORE, evidence.by_role(cohort.means), ((BEST, other) for other in BASELINES))
    arrived = cohort.task.succeeded(cohort.finalist_scores(evidence.workers, [name])[name].outcome)
    crosses_all = np.all([band.mean(axis=1) >= 0.5 for band in np.array_split(arrived, BANDS, axis=1)], axis=0)
    yield mostly(f"{BEST} finalists that cross half of each fifth of walls", crosses_all)


def _baselines_generalise_poorly(evidence: Evidence) -> Iterator[Finding]:
    means, scores = evidence.by_role(evidence.cohort.means), evidence.by_role(evidence.cohort.scores)
    yield from higher(SCORE, means, ((other, DIRECT) for other in (RANDOM, OSCILLATING, BEST)))
    yield alike(SCORE, means, RANDOM, OSCILLATING, ALIKE_SCORES)
    for role in (RANDOM, OSCILLATING):
        _, upper = np.array_split(evidence.cohort.task.succeeded(scores[role].outcome), 2, axis=1)
        yield below(f"{role}'s arrivals over the upper half of walls (%)", 100 * upper.mean(axis=1), FAILING)


def _five_environments_suffice(evidence: Evidence) -> Iterator[Finding]:
    means = evidence.by_role(evidence.cohort.means)
    yield from higher(SCORE, means, [(BEST, ONE)])
    yield from (alike(SCORE, means, more, BEST, ALIKE_SCORES) for more in (TEN, TWENTY) if more in means)


def _best_fuzz(evidence: Evidence) -> Iterator[Finding]:
    means = evidence.by_role(evidence.cohort.means)
    yield from higher(SCORE, means, ((BEST, other) for other in OTHER_FUZZES if other in means))
    yield from higher(SCORE, means, [(lexicase(1.5), lexicase(1))])


def _keeps_diversity(evidence: Evidence) -> Iterator[Finding]:
    pairs = ((BEST, other) for other in (DIRECT, RANDOM, OSCILLATING))
    yield from higher("Late diversity", evidence.over_time("diversity", 0.9, 1), pairs)


def _ties_fall_then_level(evidence: Evidence) -> Iterator[Finding]:
    for metric in ("tiebreaks", "diversity"):
        late = evidence.over_time(metric, 0.9, 1)
        yield from higher(f"Late {metric}", late, [(ONE, BEST)])
        if TWENTY in late:
            yield alike(f"Late {metric}", late, TWENTY, BEST, ALIKE_SHARE * late[BEST].mean())


def _ties_rise(evidence: Evidence) -> Iterator[Finding]:
    """The first tenth is left out, because a random population is mostly tied."""
    early, late = (evidence.over_time("tiebreaks", start, start + 0.1) for start in (0.1, 0.9))
    yield above(f"{BEST}'s rise in tiebreaks, second tenth to last,", late[BEST] - early[BEST], 0)


PAPER = Paper(
    "Moore and Stanton (2018)",
    "20 replicates of 5,000 generations",
    role_of,
    (
        Claim(
            "1",
            "Lexicase 1.1F 5E beats all four baselines, and crosses all heights in most replicates.",
            (BEST, *BASELINES),
            _beats_the_baselines,
        ),
        Claim(
            "2",
            "Direct generalises worst. Random and Oscillating are alike, and fail on the upper half.",
            (BEST, DIRECT, RANDOM, OSCILLATING),
            _baselines_generalise_poorly,
        ),
        Claim(
            "3",
            "Fitness rises from 1 to 5 environments, then sags insignificantly.",
            (ONE, BEST),
            _five_environments_suffice,
            optional=(TEN, TWENTY),
        ),
        Claim(
            "4",
            "A fuzz factor of 1.1 is best, and 1.5 beats 1.",
            (BEST, lexicase(1), lexicase(1.5)),
            _best_fuzz,
            optional=(lexicase(1.05), lexicase(1.15)),
        ),
        Claim(
            "5",
            "Lexicase keeps more diversity than the baselines.",
            (BEST, DIRECT, RANDOM, OSCILLATING),
            _keeps_diversity,
        ),
        Claim(
            "6a",
            "Tiebreaks and diversity fall from 1 to 5 environments, then level.",
            (ONE, BEST),
            _ties_fall_then_level,
            optional=[TWENTY],
        ),
        Claim("6b", "Tiebreaks rise over time.", [BEST], _ties_rise, least_generations=5_000),
    ),
)
