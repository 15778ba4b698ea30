"""Settings while they are being edited: the last valid whole, and the edits that do not fit it yet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

from app.kit.forms.fields import Field, fields_of
from app.kit.forms.typed import from_text, sweep_from_text
from evolution.papers import PAPERS
from evolution.runs.treatment import Treatment, default_network, usable_kinds, usual_treatment
from evolution.studies.design.changing import changed, with_kind
from evolution.studies.design.naming import renamed
from evolution.studies.design.setting_paths import find, plain, value_at
from evolution.studies.design.sweeps import Sweep
from sim.errors import UserError
from sim.parsing import parse
from sim.settings import EVOYARD, Settings
from sim.task import Task

S = TypeVar("S", bound=Settings)
BUDGETS = {"generations": "episodes", "episodes": "generations"}


class Draft(Generic[S]):
    def __init__(self, settings: S, task: Task | None = None) -> None:
        """`task` is the one whose knobs and measures the settings may name, if they do not hold it themselves."""
        self.settings, self.task = settings, task
        self.sweeps: dict[str, Sweep] = {}  # by path
        self.typed: dict[str, str] = {}  # by path: text that stays exactly as it was typed
        self._mistakes: dict[str, str] = {}
        self._pending: dict[str, Any] = {}  # each is fine alone, but clashes with another field
        self._clash = ""

    @property
    def errors(self) -> dict[str, str]:
        """By path. A clash is shown at the field that was edited last."""
        return dict.fromkeys(list(self._pending)[-1:], self._clash) | self._mistakes

    def copy(self) -> Self:
        twin = copy(self)
        vars(twin).update({name: dict(value) for name, value in vars(self).items() if isinstance(value, dict)})
        return twin

    def is_like(self, other: "Draft[S]") -> bool:
        return vars(self) == vars(other)

    def fields(self) -> list[Field]:
        hidden = tuple(f"{path}." for path in self._pending)
        fields = (field for field in self._fields() if not field.path.startswith(hidden))
        task = self.settings.task if isinstance(self.settings, Treatment) else self.task
        return [replace(field, value=self._pending.get(field.path, field.value), task=task) for field in fields]

    def type(self, field: Field, text: str) -> None:
        try:
            self._read(field, text)
        except UserError as error:
            self._mistakes[field.path] = str(error)
        self.typed[field.path] = text

    def choose(self, field: Field, value: Any) -> None:
        self._forget(field.path)
        self._pending[field.path] = value
        self.settle()

    def reset(self, field: Field) -> None:
        self.choose(field, field.default)

    def settle(self) -> None:
        """Accept every pending edit; or else the latest alone, so that it is not blamed for an earlier clash."""
        try:
            self._accept(list(self._pending))
        except UserError as error:
            self._clash = str(error)
            with suppress(UserError):
                self._accept(list(self._pending)[-1:])

    def _fields(self) -> Iterator[Field]:
        return fields_of(self.settings)

    def _read(self, field: Field, text: str) -> None:
        self.choose(field, from_text(field, text))

    def _forget(self, path: str) -> None:
        for edits in (self.typed, self._mistakes, self._pending):
            for key in [key for key in edits if f"{key}.".startswith(f"{path}.")]:
                del edits[key]

    def _accept(self, paths: list[str]) -> None:
        data = plain(self.settings)
        for path in paths:
            _put(data, path, self._pending[path])
        self.settings = parse(type(self.settings), data)
        for path in paths:
            del self._pending[path]
        for gone in {*self.typed, *self._pending} - {field.path for field in self._fields()}:
            self._forget(gone)


class TreatmentDraft(Draft[Treatment]):
    """A treatment and its sweeps. It offers only the parts that work together."""

    def __init__(self, treatment: Treatment, sweeps: Iterable[Sweep] = (), sweepable: bool = True) -> None:
        super().__init__(treatment)
        self._sweepable = sweepable
        self.sweeps = {find(treatment, sweep.setting) or sweep.setting: sweep.replace(treatment="") for sweep in sweeps}

    def choose(self, field: Field, value: Any) -> None:
        if field.is_part and value == field.value and field.path not in self._pending:
            return  # choosing the same kind again keeps its settings
        if field.path in BUDGETS and value:
            self._forget(BUDGETS[field.path])
            self._pending[BUDGETS[field.path]] = 0
        if field.is_part and not any(key.isdigit() for key in field.path.split(".")):
            with suppress(UserError):  # then it stays pending, with the reason
                self.settings = self._named_truly(with_kind(self.settings, field.path, value), self.settings)
                value = plain(value_at(self.settings, field.path))
                for edits in (self.typed, self._mistakes, self._pending):  # other parts may have been replaced too
                    edits.clear()
        before = self.settings
        super().choose(field, value)
        self.settings = self._named_truly(self.settings, before)
        if field.is_part:
            self._drop_orphaned_sweeps()

    def reset(self, field: Field) -> None:
        """Back to the default. Of the two budgets, one must stay."""
        self.set_swept(field, False)
        path = BUDGETS[field.path] if field.path in BUDGETS and not field.default else field.path
        super().reset(next(other for other in self.fields() if other.path == path))

    def can_sweep(self, field: Field) -> bool:
        whole = not any(key.isdigit() for key in field.path.split("."))
        return self._sweepable and field.path != "name" and whole and (not field.is_table or field.path in self.sweeps)

    def set_swept(self, field: Field, swept: bool) -> None:
        self._forget(field.path)
        self.settle()
        self.sweeps.pop(field.path, None)
        if swept:
            values = [False, True] if field.type is bool else [field.value]
            every = list(field.choices) if field.choices and not field.is_list else values
            every = [value for value in every if field.is_part or self._allows(field.path, value)] or values
            self.sweeps[field.path] = Sweep(setting=field.path, values=tuple(every))
        elif field.is_part:
            self._drop_orphaned_sweeps()

    def _allows(self, path: str, value: Any) -> bool:
        try:
            return bool(changed(self.settings, {path: value}))
        except UserError:
            return False

    def _named_truly(self, new: Treatment, old: Treatment) -> Treatment:
        if (name := renamed(old, new)) == new.name:
            return new
        self.typed.pop("name", None)
        return new.replace(name=name)

    def _drop_orphaned_sweeps(self) -> None:
        paths = {field.path for field in self._fields()}
        self.sweeps = {path: sweep for path, sweep in self.sweeps.items() if path in paths}

    def _read(self, field: Field, text: str) -> None:
        if field.path not in self.sweeps:
            return super()._read(field, text)
        sweep = sweep_from_text(field, text) | {"setting": self.sweeps[field.path].setting}
        self.sweeps[field.path] = parse(Sweep, sweep, field.label)
        return self._forget(field.path)

    def _fields(self) -> Iterator[Field]:
        now = self.settings
        task, has_paper = type(now.task), any(paper.task == now.task.kind for paper in PAPERS)
        network = default_network(task, type(now.network)) if now.task.kind in Task.members() else {}
        for field in fields_of(now, usual_treatment(now.task.kind)):
            part, _, name = field.path.partition(".")
            if part == "network" and name in network:
                field = replace(field, default=plain(network[name]))
            if not (name or has_paper):
                field = replace(field, about=replace(field.about, source=EVOYARD))
            if field.is_part and not field.depth and "." not in field.path:
                usable = usable_kinds(field.path, now.task, now.algorithm, now.network)
                default = field.default if field.default in usable else usable[0]
                field = replace(field, choices={kind: field.choices[kind] for kind in usable}, default=default)
            yield field


def _put(data: Any, path: str, value: Any) -> None:
    *parents, last = path.split(".")
    for key in parents:
        data = data[int(key) if isinstance(data, list) else key]
    if isinstance(value, list):  # parts that stay in a list keep their settings
        kept = {item["kind"]: item for item in data.get(last, ()) if isinstance(item, dict) and "kind" in item}
        value = [kept.get(item, item) if isinstance(item, str) else item for item in value]
    data[last] = value
