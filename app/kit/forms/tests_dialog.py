"""The dialog that lists a design's or a study's further tests, and edits one at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QScrollArea, QWidget

from app.kit.dialogs import Question
from app.kit.forms.draft import Draft
from app.kit.forms.fields import Field
from app.kit.forms.row import ShortRow
from app.kit.widgets import button, column, configured, empty_state, icon_button, label, panel, row
from evolution.studies.design.named_tests import MAX_TESTS, NamedTest
from evolution.studies.design.setting_paths import plain
from sim.errors import UserError
from sim.task import Task
from sim.terrain.pieces import OUTLINES
from sim.terrain.task import TerrainTask

ADVICE = "Every champion meets each test too. Results then compares the treatments on each."
NAME_WIDTH = 8  # line heights


class DraftTest:
    """A test while it is edited: its own settings, and the world that it makes of the usual test's."""

    def __init__(self, test: NamedTest, tasks: Sequence[Task]) -> None:
        self.usual = next(filter(test.suits, tasks), tasks[0])
        self._loaded = self.usual
        with suppress(UserError):  # it is then said when the tests are checked
            self._loaded = test.replace(conditions=()).world(self.usual)
        self.own, self.world = Draft(test, self._loaded), Draft(self._loaded)

    def fields(self) -> list[tuple[Draft[Any], Field]]:
        self.own.task = self.world.settings
        name, *own = self.own.fields()
        chosen = [field.value for field in self.world.fields() if field.choices]
        usual = plain(self.usual)
        world = [
            replace(field, default=usual.get(field.path))
            for field in self.world.fields()
            if field.path in self.usual.test_settings
            if not field.advanced or field.path in chosen or field.path in self.own.settings.task
        ]
        return [(self.own, name), *((self.world, field) for field in world), *((self.own, field) for field in own)]

    def test(self) -> NamedTest:
        """Raises UserError if an edit is wrong."""
        test, world = self.own.settings, self.world.settings
        if errors := [*self.own.errors.values(), *self.world.errors.values()]:
            raise UserError(f'Test "{test.name}": {errors[0]}')
        if world == self._loaded:
            return test
        usual, now = plain(self.usual), plain(world)
        changed = {key: value for key, value in now.items() if value != usual.get(key)}
        if "obstacle" in changed:
            changed.pop("more_obstacles", None)
        return test.replace(task=changed)


class TestsDialog(Question):
    """`keep` is given the tests, and may refuse them with UserError. `tasks` are those of the usual test."""

    def __init__(
        self,
        parent: QWidget,
        tests: Sequence[NamedTest],
        tasks: Sequence[Task],
        keep: Callable[[list[NamedTest]], object],
    ) -> None:
        self._tasks, self.drafts = tasks, [DraftTest(test, tasks) for test in tests]
        self.rows: dict[str, ShortRow] = {}
        self.list = configured(QListWidget(), accessibleName="Tests")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = icon_button("add", "Add a test", lambda: self._add(NamedTest(name=self._free_name("Test"))))
        self.remove = icon_button("remove", "Remove it", self._remove)
        self.each_obstacle = button("One for each obstacle", self._add_obstacles)
        self._form = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        side = column(row(label("Tests", "heading"), None, self.add, self.remove, gap=2), self.list, self.each_obstacle)
        body = row((side, 1), (self._form, 3), gap=12)
        super().__init__(
            parent,
            "Further tests",
            "Save",
            lambda: keep([each.test() for each in self.drafts]),
            label(ADVICE, "muted", wrap=True),
            (body, 1),
        )
        self.each_obstacle.setVisible(any(isinstance(task, TerrainTask) for task in tasks))
        self.list.currentRowChanged.connect(lambda _: self._show())
        self.resize(52 * self.fontMetrics().height(), 28 * self.fontMetrics().height())
        self._relist(0)

    def _free_name(self, stem: str) -> str:
        taken = {draft.own.settings.name for draft in self.drafts}
        return next(name for n in count(1) if (name := f"{stem} {n}".removesuffix(" 1")) not in taken)

    def _add(self, *tests: NamedTest) -> None:
        self.drafts += [DraftTest(test, self._tasks) for test in tests][: MAX_TESTS - len(self.drafts)]
        self._relist(len(self.drafts) - 1)

    def _add_obstacles(self) -> None:
        taken = {draft.own.settings.name for draft in self.drafts}
        names = {kind.replace("-", " ").capitalize(): kind for kind in OUTLINES}
        self._add(*(NamedTest(name=name, task={"obstacle": kind}) for name, kind in names.items() if name not in taken))

    def _remove(self) -> None:
        del self.drafts[index := self.list.currentRow()]
        self._relist(max(0, index - 1))

    def _relist(self, index: int) -> None:
        self.list.clear()
        self.list.addItems([draft.own.settings.name for draft in self.drafts])
        self.list.setCurrentRow(index)
        self.add.setEnabled(len(self.drafts) < MAX_TESTS)
        self.remove.setEnabled(bool(self.drafts))
        self._show()

    def _show(self) -> None:
        if old := self._form.takeWidget():
            old.hide()
            old.setParent(self)
            old.deleteLater()  # not at once: one of its editors may be what called this
        if not 0 <= self.list.currentRow() < len(self.drafts):
            self.rows = {}
            self._form.setWidget(empty_state("No further tests", "Add one to try other heights, worlds or faults."))
            return
        fields = self.drafts[self.list.currentRow()].fields()
        self.rows = {field.path: ShortRow(draft, field, NAME_WIDTH) for draft, field in fields}
        for line in self.rows.values():
            line.edited.connect(self._refresh)
        self._form.setWidget(panel(column(*self.rows.values(), None, margin=12, gap=6), "card"))
        self._refresh()

    def _refresh(self) -> None:
        draft = self.drafts[self.list.currentRow()]
        fields = [field for _, field in draft.fields()]
        if [field.path for field in fields] != list(self.rows):
            return self._show()
        for field in fields:
            self.rows[field.path].show_field(field)
        return self.list.currentItem().setText(draft.own.settings.name)
