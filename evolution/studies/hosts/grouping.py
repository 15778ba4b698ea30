"""Which runs go next, and which of them are advanced together."""

from collections.abc import Callable, Sequence
from itertools import islice

from evolution.runs.treatment import Treatment
from evolution.studies.store.rows import RunInfo
from sim.pluggable import pluggable_parts

MOST_TOGETHER = 4
FEW_EPISODES = 100  # in a request. So few leave lanes idle while the last ones end.


def gains_from_company(treatment: Treatment) -> bool:
    """A plug-in's code may not expect to be shared, and a metric runs episodes of its own."""
    if treatment.metrics or any(part.plugin for part in pluggable_parts(treatment)):
        return False
    asks_often = treatment.algorithm.evaluations > treatment.algorithm.population
    return (
        asks_often or treatment.episodes_per_generation <= FEW_EPISODES
    ) and not treatment.task.open_engine().holds_gil


def next_groups(queue: Sequence[RunInfo], slots: int, may_join: Callable[[RunInfo], bool]) -> list[list[RunInfo]]:
    """The queue's first runs, one to a slot. While there are enough to spare, later ones of their treatments join."""
    groups = [[run] for run in queue[:slots]]
    spare, taken = min(MOST_TOGETHER, len(queue) // max(slots, 1)) - 1, set()
    for group in groups if spare > 0 else ():
        if may_join(first := group[0]):
            alike = (run for run in islice(queue, slots, None) if run.treatment == first.treatment)
            group += islice((run for run in alike if run.id not in taken and may_join(run)), spare)
            taken |= {run.id for run in group}
    return groups
