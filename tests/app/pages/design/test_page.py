import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.kit.forms.typed import sweep_to_text, to_text
from app.kit.theme import theme
from app.pages.design.plan import Plan
from evolution.studies.design.design import Design, preset_names

FUZZ = "algorithm.selection.fuzz"


@pytest.fixture
def page(window, user):
    user.click(window.rail["design"])
    return window.design


def offered(row):
    return [row.editor.itemText(index) for index in range(row.editor.count())]


@pytest.mark.parametrize("name", preset_names())
def test_typing_every_value_of_a_preset_again_changes_nothing(name):

    design = Design.load(name)
    plan = Plan(design)
    for draft in plan.treatments:
        for field in draft.fields():
            if sweep := draft.sweeps.get(field.path):
                draft.type(field, sweep_to_text(sweep))
            elif not field.choices and field.type is not bool:
                draft.type(field, to_text(field.value))
    assert plan.design() == design


def test_a_design_goes_through_the_form_and_toml_unchanged(page, user, tmp_path):
    user.click(page.form.folds["task"])
    cfm = page.form.rows["task.cfm"]
    assert (cfm.editor.text(), cfm.badge.text()) == ("5e-5", "paper")
    user.type(cfm.editor, "1.2345678e-5")
    user.type(page.form.rows["name"].editor, "<b>é & =1+1")
    user.click(page.form.rows[FUZZ].sweep)
    user.type(page.form.rows[FUZZ].values, "1 to 1.2 step 0.1")
    user.click(page.copy)
    user.type(page.rows["replicates"].editor, "4")
    user.wait(lambda: page.cost.runs.text() == "24 runs")

    user.expect(tmp_path / "mine")
    page.ask_to_save()
    saved = Design.load(tmp_path / "mine.toml")
    assert [(each.name, each.task.cfm) for each in saved.treatments] == [
        ("<b>é & =1+1", 1.2345678e-5),
        ("<b>é & =1+1 2", 1.2345678e-5),
    ]
    page.open("wall-demo")
    page.open(tmp_path / "mine.toml")
    assert page.plan.design().to_toml() == (tmp_path / "mine.toml").read_text(encoding="utf-8")
    assert page.form.rows["task.cfm"].isVisible()  # an advanced field is not folded away once it is changed
    assert page.form.rows[FUZZ].values.text() == "1 to 1.2 step 0.1"


def test_a_bad_value_is_shown_in_place_blocks_the_start_and_can_be_reset(window, page, user, pixels, studies_folder):
    row = page.form.rows[FUZZ]
    assert pixels.count(row, theme.colours.bad) == 0
    user.type(row.editor, "0.9")
    assert row.note.text() == "Fuzz factor is 0.9, but must be a number, at least 1 and at most 100."
    assert pixels.count(row, theme.colours.bad) > 300
    user.click(page.start)
    assert "Fuzz factor is 0.9" in window.notice.message.text()
    assert not studies_folder.exists()
    user.click(row.reset)
    assert (row.editor.text(), page.unsaved) == ("1.1", False)


def test_values_that_clash_are_accepted_once_the_other_is_changed(page, user):
    user.type(page.form.rows["cases.count"].editor, "150")
    assert "at most 100" in page.form.rows["cases.count"].note.text()
    user.click(page.form.folds["task"])
    user.type(page.form.rows["task.walls"].editor, "200")
    assert page.plan.design().treatments[0].cases.count == 150


def test_only_parts_that_work_together_are_offered(page, user):
    assert "Direct" in offered(page.form.rows["cases"])
    assert "NEAT graph" not in offered(page.form.rows["network"])
    user.choose(page.form.rows["task"].editor, "Lunar")
    assert "Direct" not in offered(page.form.rows["cases"])
    assert page.form.rows["episodes"].editor.text() == "60000"
    user.choose(page.form.rows["algorithm"].editor, "NEAT")
    assert offered(page.form.rows["network"]) == ["NEAT graph"]
    user.type(page.form.rows["generations"].editor, "7")
    (treatment,) = page.plan.design().treatments
    assert (treatment.algorithm.kind, treatment.generations, treatment.episodes) == ("neat", 7, 0)


def test_a_papers_treatment_is_one_choice_and_is_recognised(page, user):
    assert page.paper.currentText().startswith("Quadruped: Lexicase")
    user.type(page.form.rows["generations"].editor, "70")
    user.choose(page.paper, "Quadruped: Oscillating")
    (chosen,) = page.plan.design().treatments
    assert (chosen.cases.kind, chosen.algorithm.selection.kind, chosen.generations) == ("oscillating", "tournament", 70)
    user.type(page.form.rows["cases.period"].editor, "50")
    assert page.paper.currentText() == "Custom"


def test_the_wheel_changes_no_value(page):
    box = page.form.rows["task.engine"].editor
    box.setFocus()
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    wheel = QWheelEvent(QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), *nothing)
    QApplication.sendEvent(box, wheel)
    assert (box.currentText(), wheel.isAccepted()) == ("fast", False)


def test_treatments_are_added_and_removed_and_edits_are_not_lost_unasked(window, page, user):
    user.click(page.add)
    page.list.setCurrentRow(0)
    user.click(page.remove)
    assert not page.remove.isEnabled()
    user.expect(False)
    page.open("wall-demo")
    user.expect(False)
    assert not window.close()
    assert [each.name for each in page.plan.design().treatments] == ["Treatment"]


def test_the_cost_is_measured(page, user, tiny):
    page.show_design(tiny(1000, replicates=3))
    user.wait(lambda: "on disk" in page.cost.note.text())
    assert page.cost.runs.text() == "3 runs"


def test_edits_are_undone_and_redone_a_step_at_a_time(page, user):
    designs = [page.plan.design()]
    assert not page.undo.isEnabled()
    for edit in (
        lambda: (
            page.form.rows[FUZZ].editor.setFocus()
            or page.form.rows[FUZZ].editor.end(False)
            or QTest.keyClicks(page.form.rows[FUZZ].editor, "12")
        ),
        lambda: user.choose(page.form.rows["algorithm"].editor, "NEAT"),
        lambda: user.click(page.copy),
        lambda: user.click(page.remove),
    ):
        edit()
        designs.append(page.plan.design())
    for earlier in designs[-2::-1]:
        user.click(page.undo)
        assert page.plan.design() == earlier
    assert (page.undo.isEnabled(), page.unsaved, page.form.rows[FUZZ].editor.text()) == (False, False, "1.1")
    user.click(page.redo)
    assert page.plan.design() == designs[1] != designs[0]
    user.click(page.add)
    assert not page.redo.isEnabled()


def test_quitting_offers_to_save_and_stays_if_that_is_cancelled(window, page, user, tmp_path):
    def save(dialog):
        next(button for button in dialog.buttons.buttons() if button.text() == "Save…").click()
        return False

    user.type(page.rows["replicates"].editor, "7")
    for answer in (False, tmp_path / "kept.toml"):
        assert window.isVisible()
        user.expect(save)
        user.expect(answer)
        window.close()
    assert not window.isVisible()
    assert Design.load(tmp_path / "kept.toml").replicates == 7


def test_it_says_when_there_are_too_few_replicates(page, user):
    user.click(page.copy)
    user.wait(lambda: "at least 4 replicates" in page.cost.advice.text())
    user.type(page.rows["replicates"].editor, "4")
    user.wait(page.cost.advice.isHidden)
