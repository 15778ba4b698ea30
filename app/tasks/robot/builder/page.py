"""The Build page: a robot's settings, or its file, beside a preview of it."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QStackedLayout, QWidget

from app.kit import dialogs, preferences
from app.kit.docks import split
from app.kit.notice import Notice
from app.kit.theme import theme
from app.kit.widgets import GAP, Line, button, column, configured, icon_button, label, panel, row
from app.tasks.robot.builder.form import BodyForm
from app.tasks.robot.builder.preview import RobotPreview, Tried
from evolution.files import read_text, write_text
from evolution.studies.design.design import Design
from sim.errors import UserError
from sim.parsing import parse
from sim.task import Task
from sim.tasks.robot.builder.body import BODIES, Body
from sim.tasks.robot.builder.mjcf import built_from, mjcf
from sim.tasks.robot.choosing import NAMED
from sim.tasks.robot.task import RobotTask

ROBOTS = "Robots (*.xml *.mjcf *.urdf)"
KEPT = "build/robot"  # in the preferences
FORM_WIDTH = 56  # characters
FILE_ADVICE = (
    "Sliders are for built robots. To change this one, edit its file and press Reload. "
    "A design or a study keeps the whole model, and does not need the file again."
)

Robot = dict[str, Any]  # the task's settings that say which robot it is


class BuildPage(QWidget):
    """The robot is remembered between launches. Call `shutdown` when done."""

    design_asked = Signal(Design)
    start_asked = Signal(Design)

    def __init__(self, notice: Notice, tasks_in_use: Callable[[], dict[str, Task]]) -> None:
        super().__init__()
        self._notice, self._tasks_in_use = notice, tasks_in_use
        self.robot: Robot = {}
        self._earlier: list[Robot] = []
        self._editing = ""  # the setting that was last changed; a run of changes to it is undone at once
        self.form, self.preview, self.about = BodyForm(), RobotPreview(), Line("muted")
        self.problem = label(role="error", wrap=True)
        self.undo = icon_button("reset", "Undo", self._undo)
        self.robots = configured(QPushButton("Robots"), toolTip="Begin from a ready-made robot")
        theme.set_icon(self.robots, "down")
        self.robots.setMenu(QMenu(self.robots))
        self.opener = button("Open…", self.ask_to_open, "open", "Open an MJCF or URDF file")
        self.saver = button(
            "Save MJCF…", self.ask_to_save, "save", "Save it as a file for MuJoCo, which opens here too"
        )
        self.send = button("Send to Design", partial(self._ask, self.design_asked), "design", "Set up a study of it")
        self.evolve = button("Evolve", partial(self._ask, self.start_asked), "play", "Evolve a gait now", "primary")
        self.reload = button("Reload", lambda: self.open(Path(self.robot["model"])), "reset", "Read the file again")
        self.parts, self._advice = label(wrap=True), label(FILE_ADVICE, "hint", wrap=True)
        self.parts.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.parts.setMinimumHeight(1)
        self._sides = QStackedLayout()
        self._sides.addWidget(self.form)
        self._sides.addWidget(panel(column((self.parts, 1), self._advice, row(self.reload, None), margin=10), "card"))

        width = FORM_WIDTH * self.fontMetrics().horizontalAdvance("0")
        side = panel(column((self._sides, 1), self.problem, row(self.send, (self.evolve, 1))))
        across = split(Qt.Orientation.Horizontal, {side: width, panel(column(self.preview, margin=GAP), "card"): 1})
        across.setStretchFactor(1, 1)
        self.splitters = {"across": across}
        header = row(label("Build", "title"), (self.about, 1), self.undo, self.robots, self.opener, self.saver, gap=10)
        self.setLayout(column(header, (across, 1), margin=12))

        self.form.edited.connect(self._take_edit)
        self.robots.menu().aboutToShow.connect(self._offer_robots)
        self.preview.jobs.failed.connect(self._show_problem)
        self.preview.shown.connect(self._show_parts)
        self._show(_remembered())

    def open(self, path: Path) -> None:
        """A file that was saved here comes back as its settings."""

        def read(_: object) -> Robot:
            task = parse(RobotTask, {"model": str(path.absolute())})
            with suppress(UserError):  # it may be XML in another encoding
                if body := built_from(read_text(path)):
                    return {"model": next(iter(BODIES)), "body": dict(body)}
            return _robot_of(task)

        def show(robot: Robot) -> None:
            preferences.add_recent(path)
            self.change_to(robot)

        self._notice.work(f"Opening {path.name}", read, show)

    def change_to(self, robot: Robot, editing: str = "") -> None:
        if robot != self.robot and not (editing and editing == self._editing):
            self._earlier.append(self.robot)
        self._editing = editing
        self._show(robot)

    def ask_to_open(self) -> None:
        if path := dialogs.ask_to_open(self, "Open a robot", ROBOTS):
            self.open(path)

    def ask_to_save(self) -> None:
        with self._notice.catching():
            body = parse(Body, self.robot["body"])
            if path := dialogs.ask_to_save(self, "Save the robot", "MJCF (*.xml)", f"{body.legs}-legged-robot.xml"):
                write_text(path, mjcf(body))
                self._notice.say(f"Saved {path}")

    def design(self) -> Design:
        """One run, with the task's usual algorithm."""
        treatment = {"name": (name := _name(self.robot)), "task": {"kind": RobotTask.name_of_kind, **self.robot}}
        return parse(Design, {"title": name, "replicates": 1, "treatments": [treatment]})

    def shutdown(self) -> None:
        self.preview.clock.pause()
        self.preview.jobs.shutdown()

    def _ask(self, signal: Any) -> None:
        with self._notice.catching():
            signal.emit(self.design())

    def _take_edit(self, setting: str) -> None:
        self.change_to(self.robot | {"body": self.form.values}, setting)

    def _undo(self) -> None:
        self._editing = ""
        self._show(self._earlier.pop())

    def _show(self, robot: Robot) -> None:
        self.robot, built = robot, "body" in robot
        self.about.setText(_name(robot))
        self._sides.setCurrentIndex(not built)
        self.undo.setEnabled(bool(self._earlier))
        for widget in (self.reload, self._advice):
            widget.setVisible("source" in robot)
        try:
            if built:
                self.form.show_values(robot["body"])
                parse(Body, robot["body"])
                preferences.store().setValue(KEPT, json.dumps(robot))
        except UserError as error:
            self.preview.jobs.cancel()
            self._show_problem(str(error))
        else:
            self._show_problem("")
            self.preview.try_robot(partial(parse, RobotTask, robot), dragging=bool(self._editing))

    def _show_problem(self, problem: str) -> None:
        self.problem.setText(problem[:1].upper() + problem[1:])
        self.problem.setVisible(bool(problem))
        self.saver.setEnabled("body" in self.robot and not problem)
        for each in (self.send, self.evolve):
            each.setEnabled(not problem)

    def _show_parts(self, tried: Tried) -> None:
        self._show_problem("")  # an earlier edit's trial may have failed meanwhile
        anatomy = tried.task.anatomy
        lists = {"Trunk": [tried.task.mj_model.body(anatomy.trunk).name or "unnamed"]}
        lists |= {"Feet": [foot.name for foot in anatomy.feet], "Motors": list(tried.task.actuators)}
        self.parts.setText("\n\n".join(f"{title}: {', '.join(names) or 'none'}" for title, names in lists.items()))

    def _offer_robots(self) -> None:
        menu = self.robots.menu()
        menu.clear()
        in_use = {where: task for where, task in self._tasks_in_use().items() if isinstance(task, RobotTask)}
        for robots in (
            {name.capitalize(): _built(name) for name in BODIES},
            {name.capitalize(): {"model": name} for name in NAMED if name not in BODIES},
            {where: _robot_of(task) for where, task in in_use.items()},
        ):
            menu.addSeparator()
            for title, robot in robots.items():
                menu.addAction(title, partial(self.change_to, robot, ""))


def _built(name: str) -> Robot:
    return {"model": name, "body": dict(BODIES[name])}


def _robot_of(task: RobotTask) -> Robot:
    if task.body:
        return {"model": task.model, "body": dict(task.body)}
    return {"model": task.model} | ({"source": task.source} if task.source else {})


def _name(robot: Robot) -> str:
    if "body" in robot and robot != _built(robot["model"]):
        return f"{robot['body']['legs']}-legged robot"
    return Path(robot["model"]).name[:100] if "source" in robot else robot["model"].capitalize()


def _remembered() -> Robot:
    with suppress(ValueError, TypeError, KeyError):  # nothing is kept, or another version kept it
        robot = json.loads(str(preferences.store().value(KEPT)))
        return _built(robot["model"]) | {"body": dict(Body(**robot["body"]))}
    return _built(next(iter(BODIES)))
