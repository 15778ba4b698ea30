"""Tests of whether treatments differ."""

from collections.abc import Iterator
from functools import partial

from evolution.analysis.bands import CONFIDENCE
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table
from evolution.analysis.exhibits.marks import test_note
from evolution.analysis.power import FEWEST_REPLICATES
from evolution.analysis.statistics import Comparison, compare, compare_paired, corrected, pairs
from sim.workers import Workers, in_turn

METHOD = (
    "The unit is the replicate. A difference is the first mean less the second, with a 95% bootstrap interval. "
    "g is Hedges' effect size, and A is the chance that a replicate of the first beats one of the second. "
    "The t-test is Welch's, uncorrected. The verdict rests on Mann and Whitney's exact test, with Holm's correction "
    "over the whole table, at the 5% level."
)
PAIRED_METHOD = (
    "Replicates that share a seed are paired. A difference is the mean of the first less the second, with a 95% "
    "bootstrap interval. g is Hedges' effect size of the differences, and A is the share of pairs that the first wins. "
    "The paired t-test is uncorrected. The verdict rests on Wilcoxon's exact signed-rank test, with Holm's correction "
    "over the whole table, at the 5% level."
)
UNTESTED, OUTNUMBERED = "too few replicates", "too few for so many tests"
HEADER = (
    *("First", "Second", "Verdict", "Difference", "95% from", "95% to", "Holm p", "g", "A"),
    *("t", "t-test p", "U", "U-test p"),
)


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    if len(cohort.names) > 1:
        yield Exhibit("statistics", "Statistics", partial(statistics, cohort, options.paired))


def verdict(found: Comparison, tests: int) -> str:
    """`tests` is how many comparisons were corrected together."""
    if not found.tested:
        return UNTESTED
    if found.holm_p >= 1 - CONFIDENCE:
        return "no clear difference" if found.least_p * tests < 1 - CONFIDENCE else OUTNUMBERED
    return "first is higher" if found.first_is_higher else "second is higher"


def comparison_rows(cohort: Cohort, workers: Workers, paired: bool = False) -> list[tuple[Cell, ...]]:
    """Under HEADER."""
    (_, scoring), (_, testing) = in_turn(range(2), workers)
    means = cohort.means(scoring)

    def between(a: str, b: str) -> Comparison:
        if not paired:
            return compare(a, b, means[a], means[b])
        ours, theirs = ({(run.seed, run.stream): i for i, run in enumerate(cohort.runs[name])} for name in (a, b))
        both = [key for key in ours if key in theirs]
        return compare_paired(a, b, means[a][[ours[key] for key in both]], means[b][[theirs[key] for key in both]])

    found = corrected([between(a, b) for (a, b), _ in in_turn(pairs(cohort.names), testing)])
    tests = sum(each.tested for each in found)
    return [
        (
            *(c.first, c.second, verdict(c, tests), c.difference, *c.interval, c.holm_p, c.hedges_g, c.superiority),
            *(c.t, c.t_p, c.u, c.u_p),
        )
        for c in found
    ]


def statistics(cohort: Cohort, paired: bool, workers: Workers) -> Content:
    rows = comparison_rows(cohort, workers, paired)
    tests = sum(row[2] != UNTESTED for row in rows)
    if not tests:
        caption = (
            f"There are too few replicates to test. That takes at least {FEWEST_REPLICATES} in each of two treatments, "
            "so these differences between mean test scores may well be chance."
        )
        return Content(caption, (Table("pairs", "Differences in test score", HEADER[:4], [row[:4] for row in rows]),))
    caption = f"{test_note(cohort)} {PAIRED_METHOD if paired else METHOD}"
    if any(row[2] == OUTNUMBERED for row in rows):
        caption += (
            f" With so few replicates, even an outright win cannot pass a correction for {tests:,} "
            "tests, so go by the differences and their intervals."
        )
    header = (*HEADER[:-2], "W", "W-test p") if paired else HEADER
    return Content(caption, (Table("pairs", "Differences in test score", header, rows),))
