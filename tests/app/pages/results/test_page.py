import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from app.kit import dialogs
from app.kit.theme import theme
from app.pages.results import page as results
from app.pages.results.table import TableView
from app.shell.window import Window
from evolution.analysis import report
from evolution.analysis.catalogue import exhibits_of
from evolution.studies.creating import create_study, extend_study
from evolution.studies.hosts.runner import Runner
from evolution.studies.study import Study
from evolution.studies.style import stored_style
from tests.evolution import tiny
from tests.evolution.analysis import examples

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 240_000  # ms; a cold cache compiles the kernels


@pytest.fixture
def window(qtbot):
    window = Window()
    qtbot.addWidget(window)
    window.resize(1366, 768)
    window.show()
    yield window
    window.shutdown()


@pytest.fixture
def settle(qtbot, window):
    def wait():
        page = window.results
        qtbot.wait(1)
        qtbot.waitUntil(lambda: not (page.jobs.busy or window.notice.jobs.busy), timeout=PATIENCE)
        return page

    return wait


def choose(qtbot, page, title):
    [item] = page.list.findItems(title, Qt.MatchFlag.MatchExactly)
    qtbot.mouseClick(page.list.viewport(), LEFT, pos=page.list.visualItemRect(item).center())


def test_a_click_on_a_cell_replays_it_in_inspect(qtbot, window, settle):
    study = examples.walls()
    window.show_study(study, "results")
    choose(qtbot, settle(), "Walls by replicate")
    view = settle().sheet.figure
    figure = view.drawn.canvas.figure
    x, y = figure.transFigure.inverted().transform(figure.axes[2].transData.transform((50, 4)))
    qtbot.mouseClick(view, LEFT, pos=QPoint(round(x * view.width()), round((1 - y) * view.height())))
    inspection = window.inspect.inspection
    qtbot.waitUntil(lambda: inspection.replay is not None and not inspection.jobs.busy, timeout=PATIENCE)
    assert window.page == "inspect"
    assert np.array_equal(inspection.controller.genome, study.champions()[-1].genome)
    cell = (study.treatment_names()[2], 4, 50, inspection.replay.fitness)
    assert cell in window.results.sheet.content.tables[0].rows


def test_only_the_last_choice_is_shown(qtbot, window, settle, monkeypatch):
    window.show_study(examples.walls(), "results")
    page, shown = settle(), []
    show = page.sheet.show_content
    monkeypatch.setattr(page.sheet, "show_content", lambda content, drawn: (shown.append(drawn), show(content, drawn)))
    choose(qtbot, page, "Walls by generation")
    choose(qtbot, page, "Statistics")
    model = settle().sheet.tables[0].findChild(TableView).model()
    assert not any(shown)
    assert (model.rowCount(), model.index(0, 0).data()) == (3, examples.HOSTILE)


def test_figures_follow_the_theme_and_the_smoothing(qtbot, window, settle, pixels):
    window.show_study(examples.walls(), "results")
    choose(qtbot, settle(), "Diversity over time")
    page = settle()
    rough = page.sheet.content.tables[0].rows
    page.smooth.click()
    assert settle().heading.text() == "Diversity over time"
    assert page.sheet.content.tables[0].rows != rough
    theme.apply(dark=True)
    qtbot.waitUntil(lambda: page.sheet.figure.drawn.format.look.surface == theme.colours.surface, timeout=PATIENCE)
    assert pixels.count(page.sheet.figure, theme.series(1), 40) > 100
    assert pixels.count(page.sheet.figure, "#ffffff", 5) == 0


def test_the_page_catches_up_with_a_growing_study(qtbot, window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "CATCH_UP_MS", 10)
    study = create_study(tmp_path / "new.study", tiny.design())
    window.show_study(study, "results")
    page = settle()
    assert "No run has finished" in page.sheet.caption.text()
    assert not page.report.isEnabled()
    for replicates in (1, 2):
        extend_study(study.path, replicates=replicates)
        Runner(study.path, workers=1).run()
        page.show_study(study.path)
        sheet = page.sheet
        qtbot.waitUntil(lambda n=replicates: [len(t.rows) for t in sheet.content.tables] == [1, n], timeout=PATIENCE)  # noqa: B023
    assert page.standing.text() == "All 2 runs are finished."


def test_a_figure_and_a_report_are_saved(window, settle, tmp_path, monkeypatch):
    window.show_study(Study(shutil.copy(examples.landers().path, tmp_path)), "results")
    page = settle()
    for name in ("a.pdf", "a.CSV", "a.doc"):
        monkeypatch.setattr(dialogs, "ask_to_save", lambda *_, name=name: tmp_path / name)
        page.save.click()
        settle()
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.CSV").read_text().startswith("Treatment,Replicates")
    assert "must end in" in window.notice.message.text()
    (tmp_path / "report.html").write_text("mine")
    monkeypatch.setattr(report, "exhibits_of", lambda *given: exhibits_of(*given)[3:6])  # the rest are slow to draw
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path)
    for agreed in (False, True):
        monkeypatch.setattr(dialogs, "confirm", lambda *_, agreed=agreed: agreed)
        page.report.click()
        settle()
        assert ("Weak thrusters" in (tmp_path / "report.html").read_text(encoding="utf-8")) == agreed


def test_a_style_is_applied_and_kept_in_the_study(window, settle, user, tmp_path):
    window.show_study(study := Study(shutil.copy(examples.walls().path, tmp_path)), "results")
    page = settle()

    def answer(dialog):
        dialog.list.item(0).setText("Tournament")
        dialog.down.click()
        dialog.list.item(2).setCheckState(Qt.CheckState.Unchecked)
        user.choose(dialog.rows["width"].editor, "one column")

    user.expect(answer)
    page.restyle.click()
    assert [row[0] for row in settle().sheet.content.tables[0].rows] == ["Lexicase, fuzz 1", "Tournament"]
    assert stored_style(study) == page.sheet.content.style
    user.expect(tmp_path / "table.tex")
    page.save.click()
    settle()
    assert "Tournament & 4 &" in (tmp_path / "table.tex").read_text(encoding="utf-8")
