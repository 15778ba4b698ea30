"""Further tests of a study's champions: other obstacles, untrained heights, faults."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from numpy.random import default_rng
from pydantic import Field, ModelWrapValidatorHandler

from evolution.files import read_document
from evolution.studies.design.setting_paths import describe, find, put, value_at
from sim.cases import Case
from sim.conditions import MAX_CONDITIONS, Condition, under
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.parsing import parse
from sim.pluggable import Absent
from sim.settings import EVOYARD, Settings, setting
from sim.task import TEST_SEEDS, Task

MAX_TESTS = 50
USUAL = "Usual test"  # what tables call the test that every study has


class NamedTest(Settings):
    """The study's usual test, with some of the task's settings changed and some knobs set."""

    name: str = setting("Test", min_length=1, max_length=100, source=EVOYARD, help="What results call it.")
    task: dict[str, Any] = Field({}, description="Settings of the task, by dotted path.")
    conditions: tuple[Condition, ...] = setting(
        (), max_length=MAX_CONDITIONS, source=EVOYARD, help="Knobs that are set in its cases, alike for every champion."
    )

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if "obstacle" in data and isinstance(task := data.get("task", {}), Mapping):
            data["task"] = {"obstacle": data.pop("obstacle"), **task}
        test = super()._from_mapping(data, handler)
        return test if "name" in data else handler(data | {"name": test.describe()[:100] or test.name})

    def describe(self) -> str:
        settings = describe({key: value for key, value in self.task.items() if value not in ([], ())})
        return ", ".join(filter(None, [settings, *(each.describe() for each in self.conditions)]))

    def world(self, task: Task) -> Task:
        """Raises UserError if it does not suit the task."""
        with files_relative_to(None):
            new = with_settings(task, self.task)
        for condition in self.conditions:
            condition.check(new)
        return new

    def cases(self, world: Task) -> list[Case]:
        return under(self.conditions, world.test_cases(), world, default_rng(TEST_SEEDS))

    def suits(self, task: Task) -> bool:
        try:
            return not isinstance(task, Absent) and bool(self.world(task))
        except UserError:
            return False


def check_tests(tests: Sequence[NamedTest], tasks: Iterable[Task]) -> None:
    """In a study of several tasks, a test is for those that it suits. Raises UserError."""
    if len(tests) > MAX_TESTS:
        raise UserError(f"there are {len(tests):,} tests, but the limit is {MAX_TESTS}.")
    for name, count in Counter([USUAL, *(test.name for test in tests)]).items():
        if count > 1:
            raise UserError(f'{count} tests are named "{name}". Give each its own name.')
    known = [task for task in dict.fromkeys(tasks) if not isinstance(task, Absent)]
    for test in tests:
        if known and not any(map(test.suits, known)):
            try:
                test.world(known[0])
            except UserError as error:
                raise UserError(f'test "{test.name}": {error}') from None


def parse_tests(listed: Any, where: str) -> list[NamedTest]:
    if not isinstance(listed, list | tuple):
        raise UserError(f"{where}: tests is a list. Write [[tests]], in double brackets, above each.")
    return [parse(NamedTest, test, f"{where}: test {number}") for number, test in enumerate(listed[: MAX_TESTS + 1], 1)]


def read_tests(path: Path) -> list[NamedTest]:
    """The [[tests]] of a file, which may be a whole design."""
    if not (isinstance(table := read_document(path), dict) and table.get("tests")):
        raise UserError(f"{path} has no test. Add a [[tests]] table.")
    return parse_tests(table["tests"], str(path))


def with_settings(task: Task, settings: Mapping[str, Any], spelling: Mapping[str, str] = {}) -> Task:
    """For the same controllers. `spelling` has the options that settings were given as."""
    table = task.model_dump()
    if "obstacle" in table and "obstacle" in settings:  # it then stands alone, and not beside those of training
        table["more_obstacles"] = ()
    for key, value in settings.items():
        if (path := find(table, key.removeprefix("task."))) is None:
            raise UserError(f'"{spelling.get(key, key)}" does not apply to a controller of the {task.kind} task.')
        old = value_at(table, path)
        put(table, path, old | value if isinstance(old, dict) and isinstance(value, dict) else value)
    new = parse(Task, table, f"The {task.kind} task")
    if (len(new.sensors), len(new.actuators)) != (len(task.sensors), len(task.actuators)):
        raise UserError("Those settings would give the controller other sensors or motors than it was made for.")
    return new
