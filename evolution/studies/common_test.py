"""Scores can be ranked only if they come from one test, so a study's treatments of one task share theirs."""

from collections import Counter
from collections.abc import Mapping

from sim.pluggable import Absent
from sim.task import Task


def common_tests(tasks: Mapping[str, Task]) -> dict[str, Task]:
    """Each treatment's robot, on the quickest engine, in the world and under the marking that most treatments have.

    A tie goes to the test that is nearest to the task's defaults, and then to the first.
    """
    counts: dict[str, Counter[tuple[object, ...]]] = {}
    examples: dict[tuple[object, ...], Task] = {}
    for task in tasks.values():
        if not isinstance(task, Absent):
            test = (task.label, *task.test_settings.values())
            counts.setdefault(task.label, Counter())[test] += 1
            examples.setdefault(test, task)
    usual = {
        label: examples[max(tests, key=lambda test: (tests[test], -_departures(examples[test])))]
        for label, tests in counts.items()
    }
    tested = {task: task.quickest().tested_as(usual.get(task.label, task)) for task in set(tasks.values())}
    return {name: tested[task] for name, task in tasks.items()}


def _departures(task: Task) -> int:
    return sum(value != type(task).model_fields[name].default for name, value in task.test_settings.items())
