"""Says in a line how far a study has got."""

from collections.abc import Sequence
from time import monotonic

from app.kit.widgets import counted
from evolution.studies.hosts.progress import Phase, Progress, in_words
from evolution.studies.store.rows import RunInfo, Status

PHASES = {
    Phase.PREPARING: "Getting ready…",
    Phase.COMPILING: "Compiling kernels. This happens only once for each task…",
    Phase.STOPPED: "Saving…",
}


def tally(runs: Sequence[RunInfo]) -> list[str]:
    if len(runs) == 1:
        return [f"generation {runs[0].generations:,} of {runs[0].target:,}", runs[0].error]
    counts = {status: sum(run.status is status for run in runs) for status in Status}
    trouble = (f"{counts[status]:,} {status}" for status in (Status.FAILED, Status.CANCELLED) if counts[status])
    return [f"{counts[Status.DONE]:,} of {counted(len(runs), 'run')} done", *trouble]


def describe(state: str, runs: Sequence[RunInfo], seconds_left: float | None = None) -> str:
    left = f"about {in_words(seconds_left)} left" if seconds_left else ""
    return " · ".join(filter(None, [state, *tally(runs), left]))


def describe_own(progress: Progress) -> str:
    state = describe(progress.phase.capitalize(), progress.runs, progress.seconds_left)
    return PHASES.get(progress.phase) or " · ".join(filter(None, (state, progress.slow_generation)))


def describe_idle(runs: Sequence[RunInfo]) -> str:
    statuses = {run.status for run in runs}
    if statuses & {Status.WAITING, Status.PAUSED, Status.RUNNING}:
        return describe("Stopped", runs)
    return describe("Finished" if Status.DONE in statuses else "Failed" if Status.FAILED in statuses else "Ended", runs)


class Onlooker:
    """Estimates the time left in a study that something else is writing, from its pace since it was first seen."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def describe(self, progress: Progress) -> str:
        began, share = self._first = self._first or (monotonic(), progress.share)
        gained = progress.share - share
        left = (monotonic() - began) / gained * (1 - progress.share) if gained > 0 else None
        return describe("Running in a command or another window", progress.runs, left)
