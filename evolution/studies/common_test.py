"""Scores can be ranked only if they come from one test, so a study's treatments of one task share theirs."""

from collections import Counter
from collections.abc import Mapping, Sequence

from evolution.runs.treatment import Treatment
from evolution.studies.design.named_tests import NamedTest
from evolution.studies.design.setting_paths import plain
from sim.pluggable import Absent
from sim.task import Task

MOST_WORLDS = 12  # more than these are a sweep, and not a set of tests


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


def training_worlds(treatments: Sequence[Treatment]) -> list[NamedTest]:
    """A test for each world that these treatments of one task train in, if their obstacles or conditions differ."""
    if len({(getattr(each.task, "obstacles", ()), each.conditions) for each in treatments}) == 1:
        return []
    worlds = [plain(treatment.task.test_settings) for treatment in treatments]
    varied = [key for key in worlds[0] if any(world.get(key) != worlds[0][key] for world in worlds)]
    tests: dict[str, NamedTest] = {}
    for treatment, world in zip(treatments, worlds, strict=True):
        test = NamedTest(task={key: world[key] for key in varied if key in world}, conditions=treatment.conditions)
        if test not in tests.values():
            name = test.describe()[:90] or "no conditions"
            name += f" ({len(tests) + 1})" * (name in tests)
            tests[name] = test
    return [test.replace(name=name) for name, test in tests.items()] if len(tests) <= MOST_WORLDS else []


def _departures(task: Task) -> int:
    return sum(value != type(task).model_fields[name].default for name, value in task.test_settings.items())
