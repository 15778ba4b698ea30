import csv
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, QRect, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMenu, QScrollArea

from app.kit import preferences
from app.kit.forms.row import FieldRow
from app.kit.theme import DARK, LIGHT, theme
from app.launch import catch_errors
from evolution.algorithms.tiebreaks import Tiebreak
from evolution.studies.evaluation import load_controllers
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


def test_the_gallery_has_a_card_for_each_demo_and_map(window):
    assert {"wall-demo", "lander-demo", "cheetah-demo", "lander-map"} <= {*window.gallery.demos, *window.gallery.maps}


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
            # A change of type takes a few passes of layout to settle.
            user.wait(
                lambda: not any(area.horizontalScrollBar().isVisible() for area in window.findChildren(QScrollArea))
            )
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


def test_inspect_gives_a_champions_recorded_score_and_offers_the_studys_others_as_rivals(finished, user):
    window, study = finished, finished.study
    window.show_controller(study.champion(1))
    toolbar = window.inspect.toolbar
    user.wait(toolbar.record.isVisible)
    champion = study.champion(1)
    scores = champion.task.evaluate(champion.network, champion.genome[None], champion.task.validation_cases())
    assert f"{-scores.fitness.mean():.3f} on the validation cases" in toolbar.record.text()
    toolbar.champions.aboutToShow.emit()
    next(menu for menu in toolbar.champions.findChildren(QMenu) if menu.title() == "Second").actions()[1].trigger()
    user.wait(lambda: window.inspect.inspection.rival)
    assert window.inspect.inspection.rival.name == "Second, replicate 2"
    window.show_controller(replace(champion, genome=0 * champion.genome))  # of the same name
    user.wait(lambda: not toolbar.jobs.busy)
    assert not toolbar.record.isVisible()


def test_the_gallery_offers_a_study_that_was_left_unfinished(finished, launch, user, tiny):
    finished.show_page("gallery")
    user.wait(lambda: not finished.gallery.jobs.busy)
    assert finished.gallery.unfinished is None
    finished.start(tiny(1_000_000))
    finished.close()
    window = launch()
    user.wait(lambda: window.gallery.unfinished and window.gallery.unfinished.isVisible())
    user.click(window.gallery.unfinished)
    user.wait(lambda: window.page == "watch")
    assert window.study.path == finished.study.path


def test_panes_come_back_to_their_places(launch, user):
    def inspect(window):
        window.files.open(DATA / "walker.json")
        user.wait(lambda: window.page == "inspect")
        return window.inspect

    page = inspect(window := launch())
    page.splitters["across"].moveSplitter(700, 1)
    page.inside.set_floating(True)
    page.inside.pane.setGeometry(place := QRect(120, 90, 640, 330))
    page.inside.set_floating(False)
    page.inside.set_floating(True)
    assert page.inside.pane.geometry() == place
    window.close()
    page = inspect(launch())
    user.wait(lambda: page.inside.floating)
    assert (page.inside.pane.geometry(), page.stage.floating) == (place, False)
    assert page.splitters["across"].sizes()[0] == 700


@pytest.mark.parametrize("champion", ["wall-ace", "heuristic"])
def test_inspect_and_build_fit_a_full_hd_screen_at_twice_the_scale(launch, user, champion):
    window = launch()
    window.show_page("design")
    window.show_controller(load_controllers(champion)[0])
    for page in ("inspect", "build", "gallery"):
        window.show_page(page)
        QTest.qWait(20)
        window.resize(960, 490)
        QTest.qWait(20)
        assert (page, window.size().toTuple()) == (page, (960, 490))


def test_the_cores_that_studies_may_use_are_chosen_from_the_menu(window, monkeypatch):
    monkeypatch.setattr("app.shell.menus.allowed_cores", lambda: 24)
    monkeypatch.setattr("app.kit.preferences.limit_cores", (limits := []).append)
    (menu := window.menus.cores).aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == ["All (24)", *"12345678", "16"]
    menu.actions()[1].trigger()
    menu.aboutToShow.emit()
    assert (limits, [action.text() for action in menu.actions() if action.isChecked()]) == ([1], ["1"])
