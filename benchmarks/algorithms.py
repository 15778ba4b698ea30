"""The CPU time that each algorithm spends outside `task.evaluate`, and on saving and loading a checkpoint."""

from contextlib import suppress
from time import thread_time
from typing import Any

from threadpoolctl import threadpool_limits

from evolution.runs.run import Run
from evolution.runs.treatment import Treatment

SECONDS = 1.5  # for each treatment
ONE_WALL: dict[str, Any] = {"algorithm": {"kind": "ga", "selection": "tournament"}, "cases": {"count": 1}}
TREATMENTS: dict[str, dict[str, Any]] = {
    "Lexicase 1.1F 5E": {},
    "Lexicase, population 500": {"algorithm": {"population": 500}},
    "Epsilon-lexicase, whole pool": {"algorithm": {"selection": {"kind": "epsilon-lexicase", "pool": 0}}},
    "One wall": ONE_WALL,
    "One wall, population 500": ONE_WALL | {"algorithm": ONE_WALL["algorithm"] | {"population": 500}},
    "Wall, mirrored ES": {"algorithm": "adam-es"},
    "Wall, CMA-ES": {"algorithm": "cma-es"},
    "ES LSTM": {"task": "lander"},
    "ES LSTM, population 300": {"task": "lander", "algorithm": {"population": 300}},
    "SSGA LSTM": {"task": "lander", "algorithm": "ssga"},
    "SSGA LSTM, population 300": {"task": "lander", "algorithm": {"kind": "ssga", "population": 300}},
    "NEAT, with its reproduction": {"task": "lander", "algorithm": "neat"},
}


def time_in_engine(run: Run) -> float:
    """Takes one generation."""
    asking, answer, seconds = run.step(), None, 0.0
    with suppress(StopIteration):
        while True:
            request = asking.send(answer)  # type: ignore[arg-type]
            began = thread_time()
            answer = request.task.evaluate(request.network, request.genomes, request.cases)
            seconds += thread_time() - began
    return seconds


def measure(name: str, treatment: Treatment) -> None:
    treatment.task.prepare()
    time_in_engine(run := Run.begin(treatment, 1, 1))
    evaluating, generations, began = 0.0, 0, thread_time()
    while (total := thread_time() - began) < SECONDS:
        evaluating += time_in_engine(run)
        generations += 1
    began = thread_time()
    Run.load(treatment, checkpoint := run.save())
    saving, outside = thread_time() - began, total - evaluating
    print(
        f"{name:30}{1e3 * total / generations:15.1f}{1e3 * outside / generations:13.2f}{outside / total:8.1%}"
        f"{len(checkpoint) / 1e3:16.0f}{1e3 * saving:19.2f}"
    )


def main() -> None:
    print(
        f"{'':30}{'generation, ms':>15}{'outside, ms':>13}{'share':>8}{'checkpoint, kB':>16}{'save and load, ms':>19}"
    )
    with threadpool_limits(1):
        for name, settings in TREATMENTS.items():
            measure(name, Treatment.model_validate(settings))


if __name__ == "__main__":
    main()
