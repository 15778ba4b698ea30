"""A design while it is being edited."""

from collections.abc import Sequence
from copy import copy
from itertools import count
from typing import Self

from app.kit.forms.draft import Draft, TreatmentDraft
from evolution.runs.treatment import Treatment
from evolution.studies.common_test import common_tests
from evolution.studies.design.design import Design
from evolution.studies.design.named_tests import NamedTest, check_tests
from sim.errors import UserError
from sim.parsing import parse
from sim.task import Task

NAME_LENGTH = 190  # leaves room for a number


class Plan:
    def __init__(self, design: Design) -> None:
        self._loaded = design
        self.study = Draft(design.replace(treatments=(Treatment(),), sweeps=(), tests=()))  # title, replicates and seed
        self.tests = design.tests
        self.treatments = [TreatmentDraft(each, design.sweeps_of(each)) for each in design.treatments]
        self._loaded_sweeps = self._sweeps()

    def copy(self) -> Self:
        twin = copy(self)
        twin.study, twin.treatments = self.study.copy(), [draft.copy() for draft in self.treatments]
        return twin

    def is_like(self, other: "Plan") -> bool:
        if (self.tests, len(self.treatments)) != (other.tests, len(other.treatments)):
            return False
        return self.study.is_like(other.study) and all(map(TreatmentDraft.is_like, self.treatments, other.treatments))

    def table(self) -> dict[str, object]:
        """What `parse` makes a design of. Sweeps that were not touched stay as their file had them."""
        errors = [f'Treatment "{t.settings.name}": {error}' for t in self.treatments for error in t.errors.values()]
        if errors := [*self.study.errors.values(), *errors]:
            raise UserError(errors[0])
        sweeps = self._sweeps()
        return dict(self.study.settings) | {
            "treatments": [draft.settings for draft in self.treatments],
            "sweeps": self._loaded.sweeps if sweeps == self._loaded_sweeps else sweeps,
            "tests": self.tests,
        }

    def design(self) -> Design:
        return parse(Design, self.table()).described_truly()

    def test_tasks(self) -> list[Task]:
        """Those of the usual test, as far as the treatments are valid."""
        tasks = {str(number): draft.settings.task for number, draft in enumerate(self.treatments)}
        return list(dict.fromkeys(common_tests(tasks).values()))

    def set_tests(self, tests: Sequence[NamedTest]) -> None:
        check_tests(tests, self.test_tasks())
        self.tests = tuple(tests)

    def add(self, like: TreatmentDraft) -> TreatmentDraft:
        """A treatment of the same task as `like`, as in the task's paper."""
        table = {"name": self._free_name("Treatment"), "task": like.settings.task.kind}
        return self._insert(TreatmentDraft(parse(Treatment, table)), len(self.treatments))

    def duplicate(self, draft: TreatmentDraft) -> TreatmentDraft:
        twin = draft.settings.replace(name=self._free_name(draft.settings.name[:NAME_LENGTH]))
        return self._insert(TreatmentDraft(twin, draft.sweeps.values()), self.treatments.index(draft) + 1)

    def exchange(self, draft: TreatmentDraft, new: Treatment) -> TreatmentDraft:
        """Put another treatment in a draft's place. On the same task, a budget in generations stays."""
        old, index = draft.settings, self.treatments.index(draft)
        del self.treatments[index]
        if old.task.kind == new.task.kind and old.generations:
            new = new.with_generations(old.generations)
        return self._insert(TreatmentDraft(new.replace(name=self._free_name(new.name))), index)

    def _insert(self, draft: TreatmentDraft, index: int) -> TreatmentDraft:
        self.treatments.insert(index, draft)
        return draft

    def _free_name(self, stem: str) -> str:
        taken = {draft.settings.name for draft in self.treatments}
        return next(name for n in count(1) if (name := f"{stem} {n}".removesuffix(" 1")) not in taken)

    def _sweeps(self) -> list[object]:
        return [
            sweep.replace(treatment=draft.settings.name) for draft in self.treatments for sweep in draft.sweeps.values()
        ]
