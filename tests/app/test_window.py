import csv
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QScrollArea

from app.kit import preferences
from app.kit.forms.row import FieldRow
from app.kit.theme import DARK, LIGHT, theme
from app.launch import catch_errors
from evolution.algorithms.tiebreaks import Tiebreak
from evolution.studies.study import Study

DATA = Path(__file__).parents[1] / "data"
PLUGIN = """
from evolution.algorithms.tiebreaks import Tiebreak

class Worst(Tiebreak, kind="window-test", title="Best worst case"):
    def merit(self, candidates):
        return candidates.fitness.min(axis=1)
"""


def drop(window, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    how = Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(400, 300), *how))


@pytest.fixture
def finished(window, user, tiny):
    window.start(tiny(replicates=2, names=("A long name for the first treatment of all", "Second")))
    user.wait(lambda: window.watch.state.text().startswith("Finished"))
    return window


def test_it_opens_on_a_moving_champion_and_one_click_starts_evolution(window, user, pixels, studies_folder):
    preview = window.gallery.stage.preview
    user.wait(lambda: preview.inspection.replay)
    still = pixels(preview.viewport)
    user.wait(lambda: pixels.changed(still, pixels(preview.viewport)) > 0.002)
    user.click(window.gallery.demos["wall-demo"])
    user.wait(lambda: window.watch.state.text().startswith("Running"))
    assert (window.page, window.study.path.parent) == ("watch", studies_folder)


def test_a_new_study_never_takes_an_old_ones_file(window, user, tiny, studies_folder):
    design = tiny(1_000_000).replace(title="../Tiny")
    window.start(design)
    first = window.study
    user.wait(lambda: window.watch.table.runs[0].generations)
    user.expect(False)
    window.start(design)
    assert window.study is first
    user.expect(True)
    window.start(design)
    assert sorted(studies_folder.glob("*.study")) == sorted([first.path, window.study.path])
    assert first.runs()[0].generations
    assert not first.being_written()


def test_a_study_is_copied_exported_and_reopened_from_the_recent_files(finished, user, tmp_path):
    window, original = finished, finished.study.path
    user.expect(tmp_path / "copy")
    window.menus.commands["copy"].trigger()
    user.wait(lambda: window.notice.message.text().startswith("Saved"))
    assert Study(tmp_path / "copy.study").runs() == window.study.runs()

    user.expect(tmp_path)
    window.menus.commands["export"].trigger()
    user.wait(lambda: window.notice.message.text().startswith("Exported"))
    with (tmp_path / original.stem / "generations.csv").open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == 2 * 2 * 8

    drop(window, tmp_path / "copy.study")
    user.wait(lambda: window.study.path.name == "copy.study")
    window.menus.recent.aboutToShow.emit()
    window.menus.recent.actions()[1].trigger()
    user.wait(lambda: window.study.path == original)


def test_a_dropped_file_opens_on_the_page_that_suits_it(window, user, tiny, tmp_path):
    tiny().save(tmp_path / "tiny.toml")
    drop(window, tmp_path / "tiny.toml")
    user.wait(lambda: window.page == "design")
    assert window.design.plan.design() == tiny()
    user.expect(True)
    drop(window, DATA / "authors-2022-population.txt")
    user.wait(lambda: window.page == "inspect")
    assert window.inspect.inspection.controller.task.body.variant == "authors-2022"


@pytest.mark.parametrize("name", ["bad.study", "bad.toml", "bad.json", "bad.py"])
def test_a_bad_file_gets_a_message_that_names_it(window, user, tmp_path, name):
    (tmp_path / name).write_text("raise SystemExit(1 <b>")
    drop(window, tmp_path / name)
    user.wait(lambda: not window.notice.jobs.busy)
    assert (window.notice.message.property("role"), window.page) == ("error", "gallery")
    assert name in window.notice.message.text()
    assert preferences.recent_files() == []


def test_a_plugin_is_loaded_only_when_asked_and_then_appears_in_the_form(window, user, tmp_path, monkeypatch):
    monkeypatch.setattr(Tiebreak, "kinds", dict(Tiebreak.kinds))
    monkeypatch.setattr("sim.pluggable._installed", {})
    (tmp_path / "mine.py").write_text(PLUGIN)
    window.show_page("design")
    for agreed in (False, True):
        user.expect(tmp_path / "mine.py")
        user.expect(agreed)
        window.menus.commands["plugin"].trigger()
        box = window.design.form.rows["algorithm.selection.tiebreak"].editor
        assert (box.findText("Best worst case") >= 0) == agreed


def test_nothing_is_clipped_on_a_small_screen_even_in_large_type(finished, user):
    window = finished
    window.show_controller(window.study.champion(1))
    for _ in ("usual", "large"):
        for name in window.rail:
            user.click(window.rail[name])
            QTest.qWait(20)
            assert (name, window.width(), window.height()) == (name, 1366, 700)
            for area in window.findChildren(QScrollArea):
                assert not area.horizontalScrollBar().isVisible()
            for line in window.findChildren(FieldRow):
                assert not line.isVisible() or line.height() < 8 * window.fontMetrics().height(), line.field.path
            for button in window.findChildren(QAbstractButton):
                shown = button.isVisible() and not isinstance(button.parent(), QLineEdit)  # Qt sizes those itself
                assert not shown or button.width() >= button.minimumSizeHint().width(), button.text()
        window.menus.commands["large"].trigger()


def test_shortcuts_work_and_the_theme_and_layout_are_remembered(launch, user, pixels):
    window = launch()
    window.activateWindow()
    user.wait(window.isActiveWindow)
    QTest.keyClick(window, Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    assert (window.page, pixels.count(window, LIGHT.window, 0) > 500_000) == ("watch", True)
    QTest.keyClick(window, Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier)
    assert pixels.count(window, DARK.window, 0) > 500_000
    window.resize(1200, 650)
    window.close()
    theme.apply(dark=False)
    assert (launch(size=None).size().toTuple(), theme.dark) == ((1200, 650), True)


def test_an_unexpected_error_shows_its_details_once_and_the_study_runs_on(window, user, tiny, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    dialog = catch_errors(window)
    window.start(tiny(1_000_000))
    window.watch.bar.valueChanged.connect(lambda: 1 / 0)
    window.watch.bar.valueChanged.emit(1)
    window.watch.bar.valueChanged.emit(2)
    user.wait(dialog.isVisible)
    user.click(dialog.copy)
    assert QApplication.clipboard().text().count("ZeroDivisionError") == 1
    seen = window.watch.table.runs[0].generations
    user.wait(lambda: window.watch.table.runs[0].generations > seen)
