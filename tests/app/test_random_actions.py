"""Works the real window at random. EVOYARD_ACTIONS=2000 makes it a long test, and EVOYARD_SEED another one."""

import os
import shutil
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitterHandle,
    QTabBar,
    QWidget,
)

from app.kit.docks import Dock
from app.replay.stage import Stage
from evolution.studies.study import Study
from sim.controllers.controller import Controller

ACTIONS, SEED = int(os.environ.get("EVOYARD_ACTIONS", 60)), int(os.environ.get("EVOYARD_SEED", 1))
CLICKED = QAbstractSlider, QAbstractItemView, QGraphicsView, QTabBar, QSplitterHandle, Stage
TEXTS = "", "0", "1", "2", "7", "0.5", "-1", "1e9", "2, 3", "2 to 4", "<b>x", "../é"
KEYS = Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_F, Qt.Key.Key_S
LEAVE_THE_WINDOW = "quit", "folder", "full", "shortcut"


class Monkey:
    def __init__(self, launch, designs, folder):
        self.random, self.launch, self.designs, self.folder = Random(SEED), launch, designs, folder
        self.window = launch()

    def act(self):
        acts = {self.poke: 65, self.turn_page: 12, self.command: 12, self.start: 5, self.open: 5}
        acts |= {self.float: 2, self.reopen: 1}
        self.random.choices(list(acts), list(acts.values()))[0]()

    def meet(self, design):
        """Put a design in the form with every field in view, and one of its robots in Inspect."""
        task, network = design.treatments[0].task, design.treatments[0].network
        genome = np.full(network.genes(len(task.sensors), len(task.actuators)), 0.05, np.float32)
        self.window.show_controller(Controller("Twitcher", task, network, genome))
        self.window.design.show_design(design)
        for card in list(self.window.design.form.folds):
            self.window.design.form.folds[card].click()

    def visit(self, page):
        self.window.show_page(page)
        self.poke()

    def turn_page(self):
        self.random.choice(list(self.window.rail.values())).click()

    def command(self):
        commands = self.window.menus.commands
        commands[self.random.choice([name for name in commands if name not in LEAVE_THE_WINDOW])].trigger()

    def start(self):
        self.window.start(self.random.choice(self.designs))

    def open(self):
        self.window.files.open(self.any_file())

    def float(self):
        if docks := self.window.findChildren(Dock):
            dock = self.random.choice(docks)
            dock.pane.close() if dock.floating else dock.set_floating(dock.isVisible())

    def reopen(self):
        if self.window.close():
            self.window.deleteLater()
            self.window = self.launch()

    def any_file(self):
        suffixes = ".study", ".toml", ".json", ".xml"
        return self.random.choice(sorted(path for path in self.folder.rglob("*") if path.suffix in suffixes))

    def poke(self, within=None):
        kinds = QAbstractButton, QComboBox, QLineEdit, *CLICKED
        widgets = (within or self.window.pages[self.window.page]).findChildren(QWidget)
        if not (usable := [w for w in widgets if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]):
            return
        widget = self.random.choice(usable)
        if isinstance(widget, QPushButton) and widget.menu():
            self.pick_from(widget.menu())
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            if widget.count():
                widget.setCurrentIndex(index := self.random.randrange(widget.count()))
                widget.activated.emit(index)
                widget.textActivated.emit(widget.currentText())
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            widget.insert(self.random.choice(TEXTS))
        else:
            self.drag(widget.viewport() if isinstance(widget, QAbstractItemView | QGraphicsView) else widget)
            QTest.keyClick(widget, self.random.choice(KEYS))

    def pick_from(self, menu):
        menu.aboutToShow.emit()
        action = self.random.choice(menu.actions())
        inner = [each for each in self.window.findChildren(QMenu) if each.menuAction() is action]
        self.pick_from(inner[0]) if inner else action.trigger()

    def drag(self, widget):
        ends = [QPoint(self.random.randint(1, widget.width() + 1), self.random.randint(1, widget.height() + 1))]
        ends.append(ends[0] + QPoint(30, 10) * self.random.choice((0, 0, 1, -1)))
        QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=ends[0])
        QTest.mouseMove(widget, ends[1])
        QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=ends[1])

    def answer(self):
        if (dialog := QApplication.activeModalWidget()) is None:
            return
        if isinstance(dialog, QFileDialog):
            if dialog.fileMode() is QFileDialog.FileMode.Directory:
                chosen = self.folder
            elif dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave:
                chosen = self.folder / f"saved-{self.random.getrandbits(60)}"
            else:
                chosen = self.any_file()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(chosen))
        else:
            for _ in range(3):
                self.poke(dialog)
        if dialog.isVisible() and self.random.random() < 0.8:
            dialog.accept()
        if dialog.isVisible():
            dialog.reject()


@pytest.mark.timeout(300 + 2 * ACTIONS)
def test_random_actions_raise_nothing_leave_no_thread_and_harm_no_study(launch, user, tiny, tmp_path, qtbot):
    lander = {"task": {"kind": "lander"}, "validation": {"every": 20}}
    designs = [tiny(), tiny(5000, 2, ("A", "B")), tiny(60, **lander, algorithm={"kind": "neat", "population": 8})]
    robot = {"kind": "robot", "model": "biped", "steps": 40, "obstacle": "trench", "goal": "target"}
    designs.append(tiny(60, task=robot | {"ground_sensors": True}, algorithm="ars"))
    designs[1].save(tmp_path / "design.toml")
    shutil.copy(Path(__file__).parents[1] / "data" / "walker.json", tmp_path)
    shutil.copy(Path(__file__).parents[1] / "data" / "every-shape.xml", tmp_path)
    monkey = Monkey(launch, designs, tmp_path)
    user.timer.timeout.disconnect()
    user.timer.timeout.connect(monkey.answer)
    monkey.start()
    visits = [partial(monkey.visit, page) for page in ("build", "design", "inspect") for _ in range(ACTIONS // 6)]
    for act in (*[monkey.act] * ACTIONS, partial(monkey.meet, designs[-1]), *visits):
        act()
        qtbot.wait(monkey.random.choice((1, 1, 10, 60)))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    monkey.window.shutdown()

    studies = [Study(path) for path in (tmp_path / "studies").glob("*.study")]
    assert studies
    for study in studies:
        assert not study.being_written()
        for run in study.runs():
            assert len(study.history(run, ["best_fitness"])["best_fitness"]) == run.generations
