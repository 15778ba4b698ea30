"""What runs gain, on one core, when the driver merges their episodes."""

from time import process_time
from typing import Any

from evolution.runs.advance import Turn, Until, advance_together
from evolution.runs.treatment import Treatment
from evolution.studies.hosts.grouping import MOST_TOGETHER, gains_from_company

WALKER = {"start": {"kind": "controller", "file": "wall-half-evolved"}}
TREATMENTS: dict[str, dict[str, Any]] = {
    "One wall": WALKER | {"cases": {"count": 1}, "generations": 25},
    "Wall, steady-state GA": WALKER | {"algorithm": "ssga", "generations": 3},
    "Lexicase 1.1F 5E": WALKER | {"generations": 6},
    "SSGA LSTM": {"task": "lander", "algorithm": "ssga", "generations": 20},
    "NEAT": {"task": "lander", "algorithm": "neat", "generations": 40},
    "ES LSTM": {"task": "lander", "generations": 40},
}


def cpu_seconds(treatment: Treatment, groups: list[list[Turn]]) -> float:
    began = process_time()
    for turns in groups:
        advance_together(treatment, turns)
    return process_time() - began


def main() -> None:
    turns = [Turn(1, replicate + 1, None, Until()) for replicate in range(MOST_TOGETHER)]
    for name, settings in TREATMENTS.items():
        (treatment := Treatment(**settings)).task.prepare()
        apart, together = (
            min(cpu_seconds(treatment, groups) for _ in range(2)) for groups in ([[turn] for turn in turns], [turns])
        )
        print(
            f"{name:24}{apart / together:5.2f} times as fast{' (a study merges these)' * gains_from_company(treatment)}"
        )


if __name__ == "__main__":
    main()
