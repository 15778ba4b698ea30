"""How many replicates a comparison needs before any result at all could be significant."""

from collections import Counter
from itertools import count
from math import comb

from evolution.studies.design.design import Design

LEVEL = 0.05
FEWEST_REPLICATES = 4  # with three a side, no result of Mann and Whitney's test can be significant
MOST_FOR_ALL_PAIRS = 50  # treatments


def least_p(sizes: tuple[int, int], paired: bool) -> float:
    """If one treatment won outright: in every pair of replicates, or with no overlap."""
    return 2 / 2 ** min(sizes) if paired else 2 / comb(sum(sizes), sizes[0])


def replicates_needed(treatments: int, paired: bool = False) -> int:
    """For Holm's correction over the comparisons that Results makes."""
    tests = comb(treatments, 2) if treatments <= MOST_FOR_ALL_PAIRS else treatments - 1
    return next(n for n in count(FEWEST_REPLICATES) if least_p((n, n), paired) * tests < LEVEL)


def replicates_advice(design: Design) -> str:
    """Empty if it has enough, or compares nothing."""
    treatments = max(Counter(variant.treatment.task.label for variant in design.variants()).values())
    if treatments < 2 or design.replicates >= (needed := replicates_needed(treatments)):
        return ""
    return (
        f"No difference can reach significance: {treatments:,} treatments need at least {needed} replicates, "
        f"or {replicates_needed(treatments, paired=True)} for paired tests."
    )
