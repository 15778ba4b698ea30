"""What Akinci and Philippides (2019) report. Where they give no number, the bounds are Evoyard's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from evolution.analysis.bands import Floats
from evolution.analysis.claims.claim import Claim, Evidence, Paper
from evolution.analysis.claims.findings import Finding, above, alike, below, higher
from evolution.analysis.scoring import score
from evolution.papers.lander.flights import CONDITIONS, action_shares, under
from evolution.runs.treatment import Treatment
from sim.tasks.lander.task import LanderTask

METHODS = SSGA, NEAT, ES_LSTM, ES_RNN = "SSGA", "NEAT", "ES LSTM", "ES RNN"
STRATEGIES = ES_LSTM, ES_RNN
REWARDED, UNGATED, LONG_SSGA, LONG_NEAT = "SSGA by reward", "SSGA ungated", "Long SSGA", "Long NEAT"
BY_PARTS = {("ssga", "lstm"): SSGA, ("neat", "graph"): NEAT, ("es", "lstm"): ES_LSTM, ("es", "rnn"): ES_RNN}
LONG = 250_000  # episodes
INTACT, WEAK_LEFT, WEAK_RIGHT = CONDITIONS
SCORE = "Test score"
ALIKE_SHARE = 0.2  # of the two's mean
LEARNT = 25  # percent gained on a stage's bonus since the first generation


def role_of(treatment: Treatment) -> str:
    task, method = treatment.task, BY_PARTS.get((treatment.algorithm.kind, treatment.network.kind), "")
    assert isinstance(task, LanderTask)
    if task.fitness != "behavioural":
        return f"{method} {'by reward' if task.fitness == 'reward' else 'ungated'}"
    return f"Long {method}" if treatment.total_generations * treatment.episodes_per_generation >= LONG else method


def _action(evidence: Evidence, action: int, condition: str = INTACT) -> dict[str, Floats]:
    """Percent of steps."""
    shares = evidence.by_role(partial(action_shares, evidence.cohort, condition))
    return {role: 100 * each[:, action] for role, each in shares.items()}


def _gains(evidence: Evidence, role: str) -> Iterator[tuple[str, Floats]]:
    """What champions earn from each stage, beyond their first generations' best."""
    cohort = evidence.cohort
    firsts = [cohort.champion(run, 1) for run in cohort.runs[evidence.names[role]]]
    before, after = score(firsts, cohort.cases, evidence.workers), evidence.by_role(cohort.scores)[role]
    for stage in (1, 2, 3):
        old, new = (scores.extras[f"stage_{stage}"].mean(axis=1) for scores in (before, after))
        yield f"{role}'s gain in stage {stage} (%)", 100 * (new - old) / (abs(old.mean()) or 1)


def _does_nothing(evidence: Evidence) -> Iterator[Finding]:
    yield above(f"{REWARDED}'s action 0 (% of steps)", _action(evidence, 0)[REWARDED], 80)


def _shaping_escapes(evidence: Evidence) -> Iterator[Finding]:
    yield from higher("Action 0 (% of steps)", _action(evidence, 0), [(REWARDED, SSGA)])
    yield from higher(SCORE, evidence.by_role(evidence.cohort.means), [(SSGA, REWARDED)])


def _ssga_learns_two_stages(evidence: Evidence) -> Iterator[Finding]:
    for test, (what, gain) in zip((above, above, below), _gains(evidence, SSGA), strict=True):
        yield test(what, gain, LEARNT)


def _es_learns_fastest(evidence: Evidence) -> Iterator[Finding]:
    yield from higher(SCORE, evidence.by_role(evidence.cohort.means), ((m, NEAT) for m in (SSGA, *STRATEGIES)))
    pairs = ((strategy, other) for strategy in STRATEGIES for other in (SSGA, NEAT))
    yield from higher("Validation fitness over the run", evidence.over_time("validation_fitness", 0, 1), pairs)


def _lstm_and_rnn_are_alike(evidence: Evidence) -> Iterator[Finding]:
    means = evidence.by_role(evidence.cohort.means)
    yield alike(SCORE, means, ES_LSTM, ES_RNN, ALIKE_SHARE * abs(np.mean([each.mean() for each in means.values()])))
    late = evidence.over_time("mean_fitness", 2 / 3, 1)
    yield from higher("Population's fitness in the last third", late, [(ES_RNN, ES_LSTM)])


def _es_hovers(evidence: Evidence) -> Iterator[Finding]:
    outcomes = np.array([outcome.name for outcome in LanderTask.outcomes])
    for role, scores in evidence.by_role(evidence.cohort.scores).items():
        timed_out, landed = (100 * (outcomes[scores.outcome] == name).mean(axis=1) for name in ("timed out", "landed"))
        yield above(f"{role}'s episodes that time out (%)", timed_out, 50)
        yield below(f"{role}'s landings (%)", landed, 5)


def _es_withstands_a_fault(condition: str, evidence: Evidence) -> Iterator[Finding]:
    cohort = evidence.cohort
    intact = evidence.by_role(cohort.means)
    weak = evidence.by_role(partial(cohort.scores, cases=under(condition, cohort.cases)))
    bounds = (NEAT, above, 50), (SSGA, above, 10), (ES_LSTM, below, 10), (ES_RNN, below, 10)
    for role, test, bound in bounds:
        lost = 100 * (intact[role] - weak[role].fitness.mean(axis=1)) / (abs(intact[role].mean()) or 1)
        yield test(f"{role}'s loss of test score (%)", lost, bound)
    before, after = _action(evidence, 3), _action(evidence, 3, condition)
    yield from (above(f"{role}'s rise in action 3 (% of steps)", after[role] - before[role], 0) for role in METHODS)


def _ungated_does_poorly(evidence: Evidence) -> Iterator[Finding]:
    yield from higher(SCORE, evidence.by_role(evidence.cohort.means), [(SSGA, UNGATED)])


def _neat_learns_all(evidence: Evidence) -> Iterator[Finding]:
    yield from (above(what, gain, LEARNT) for what, gain in _gains(evidence, LONG_NEAT))
    scores = evidence.by_role(evidence.cohort.scores)
    for stage in (2, 3):
        bonuses = {role: each.extras[f"stage_{stage}"].mean(axis=1) for role, each in scores.items()}
        yield from higher(f"Stage {stage} bonus", bonuses, [(LONG_NEAT, LONG_SSGA)])


def _es_lstm_idles_most(evidence: Evidence) -> Iterator[Finding]:
    yield from higher("Action 0 (% of steps)", _action(evidence, 0), ((ES_LSTM, m) for m in (SSGA, NEAT, ES_RNN)))


FAULT = "With action {} weak, NEAT loses control, SSGA suffers, ES hardly does, and all use action 3 more."
PAPER = Paper(
    "Akinci and Philippides (2019)",
    "5 replicates of 60,000 episodes, and one long run each of SSGA and NEAT",
    role_of,
    (
        Claim("1", 'Under the default reward, SSGA stays at "do nothing".', [REWARDED], _does_nothing),
        Claim("2", "Incremental shaping escapes that optimum.", (SSGA, REWARDED), _shaping_escapes),
        Claim("3", "SSGA learns stages 1 and 2, but hardly 3.", [SSGA], _ssga_learns_two_stages),
        Claim("4", "At 60,000 episodes NEAT is lowest, and ES learns fastest.", METHODS, _es_learns_fastest),
        Claim(
            "5",
            "The fittest ES LSTM and ES RNN are alike, and ES RNN's population is fitter.",
            STRATEGIES,
            _lstm_and_rnn_are_alike,
        ),
        Claim("6", "ES pilots hover, and never land.", STRATEGIES, _es_hovers),
        Claim("7a", FAULT.format(1), METHODS, partial(_es_withstands_a_fault, WEAK_LEFT)),
        Claim("7b", FAULT.format(3), METHODS, partial(_es_withstands_a_fault, WEAK_RIGHT)),
        Claim("8", "Ungated behavioural fitness does poorly.", (SSGA, UNGATED), _ungated_does_poorly),
        Claim(
            "9",
            "Given long enough, NEAT learns all three stages, and beats SSGA on 2 and 3.",
            (LONG_NEAT, LONG_SSGA),
            _neat_learns_all,
        ),
        Claim("10", "ES LSTM uses action 0 most.", METHODS, _es_lstm_idles_most),
    ),
)
