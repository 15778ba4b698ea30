"""How evidence becomes a verdict. Every sample has one number for each replicate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import inf, nan

import numpy as np
from scipy import stats

from evolution.analysis.bands import CONFIDENCE, Floats, mean_band
from evolution.analysis.content import Verdict
from evolution.analysis.power import FEWEST_REPLICATES
from evolution.analysis.statistics import compare, corrected


@dataclass(frozen=True)
class Finding:
    """One test. Whatever the replicates are too few to give is NaN."""

    statement: str
    verdict: Verdict
    replicates: int  # in the smaller sample
    estimate: float  # a mean, a share, or a difference of means
    interval: tuple[float, float] = (nan, nan)
    hedges_g: float = nan
    holm_p: float = nan


def overall(findings: Iterable[Finding]) -> Verdict:
    """A claim falls with any of its parts, and stands only with all of them."""
    verdicts = {finding.verdict for finding in findings}
    if Verdict.CONTRADICTED in verdicts:
        return Verdict.CONTRADICTED
    return Verdict.SUPPORTED if verdicts == {Verdict.SUPPORTED} else Verdict.UNDECIDED


def higher(what: str, samples: Mapping[str, Floats], pairs: Iterable[tuple[str, str]]) -> list[Finding]:
    """That each pair's first is above its second, by Mann and Whitney's test with Holm's correction over the pairs."""
    findings = []
    for each in corrected([compare(a, b, samples[a], samples[b]) for a, b in pairs]):
        verdict = Verdict.UNDECIDED
        if each.holm_p < 1 - CONFIDENCE:
            verdict = Verdict.SUPPORTED if each.superiority > 0.5 else Verdict.CONTRADICTED
        statement = f"{what}: {each.first} above {each.second}"
        figures = each.difference, each.interval, each.hedges_g, each.holm_p
        findings.append(Finding(statement, verdict, min(each.sizes), *figures))
    return findings


def alike(what: str, samples: Mapping[str, Floats], first: str, second: str, margin: float) -> Finding:
    """That two means differ by less than `margin`, by Welch's interval. A test that merely fails shows nothing."""
    a, b = samples[first], samples[second]
    found, interval = compare(first, second, a, b), (nan, nan)
    if found.tested and np.ptp(a) == np.ptp(b) == 0:
        interval = found.difference, found.difference
    elif found.tested:
        interval = tuple(stats.ttest_ind(a, b, equal_var=False).confidence_interval(CONFIDENCE))
    statement = f"{what}: {first} within {margin:.3g} of {second}"
    finding = _bounded(statement, min(found.sizes), found.difference, interval, -margin, margin)
    return replace(finding, hedges_g=found.hedges_g)


def above(what: str, sample: Floats, bound: float) -> Finding:
    return _mean_between(f"{what} above {bound:g}", sample, bound, inf)


def below(what: str, sample: Floats, bound: float) -> Finding:
    return _mean_between(f"{what} below {bound:g}", sample, -inf, bound)


def mostly(what: str, holds: np.ndarray) -> Finding:
    """That something holds in over half of all replicates, by Clopper and Pearson's interval."""
    interval = nan, nan
    if len(holds) >= FEWEST_REPLICATES:
        low, high = stats.binomtest(int(holds.sum()), len(holds)).proportion_ci(CONFIDENCE)
        interval = 100 * low, 100 * high
    return _bounded(f"{what} (%) above 50", len(holds), 100 * holds.mean(), interval, 50, inf)


def _mean_between(statement: str, sample: Floats, least: float, most: float) -> Finding:
    (mean,), (margin,) = mean_band(sample[:, None])
    interval = (mean - margin, mean + margin) if len(sample) >= FEWEST_REPLICATES else (nan, nan)
    return _bounded(statement, len(sample), mean, interval, least, most)


def _bounded(
    statement: str, replicates: int, estimate: float, interval: tuple[float, float], least: float, most: float
) -> Finding:
    low, high = map(float, interval)
    verdict = Verdict.UNDECIDED
    if least < low and high < most:
        verdict = Verdict.SUPPORTED
    elif high <= least or most <= low:
        verdict = Verdict.CONTRADICTED
    return Finding(statement, verdict, replicates, float(estimate), (low, high))
