"""Objectives, conditions, courses and tests, as a user enters them."""

import pytest

from app.kit.forms.typed import sweep_from_text, sweep_to_text
from app.kit.theme import theme
from evolution.analysis.content import readable
from evolution.studies.design.design import Design
from evolution.studies.design.sweeps import Sweep
from tests.evolution import tiny


@pytest.fixture
def page(window, user):
    user.click(window.rail["design"])
    return window.design


def previewed(page, user):
    inspection = page.preview.preview.inspection
    user.wait(
        lambda: (
            inspection.replay and inspection.controller.task == page.draft.settings.task and not inspection.jobs.busy
        )
    )
    return inspection.replay


def test_a_formula_is_checked_as_it_is_typed_and_valued_in_the_preview(page, user, pixels):
    replay, row = previewed(page, user), page.form.rows["objective"]
    user.type(row.editor, "fitness - 0.05 * enrgy")
    assert (row.editor.mistake, 'Did you mean "energy"' in row.note.text()) == ((17, 22), True)
    marked = pixels.count(row.editor, theme.colours.bad, 90)
    row.editor.mistake = None
    assert marked > pixels.count(row.editor, theme.colours.bad, 90) + 10
    row.editor.put_name("energy")
    assert (page.draft.settings.objective, page.draft.errors) == ("fitness - 0.05 * energy", {})
    assert page.preview.score.text() == f"Objective: {readable(replay.fitness - 0.05 * replay.extras['energy'])}"
    listed = page.preview.measures
    assert listed.topLevelItemCount() == len(page.draft.settings.task.measures)
    listed.itemActivated.emit(listed.topLevelItem(1), 0)
    assert page.draft.settings.objective == "fitness - 0.05 * energy + success"


@pytest.mark.parametrize("values", [("fitness", "min(energy, 3)"), ("fitness; -energy", "fitness"), ("max(1, 2)",)])
def test_formulas_can_be_swept(page, values):
    field = page.form.rows["objective"].field
    assert sweep_from_text(field, sweep_to_text(Sweep(setting="objective", values=values))) == {"values": list(values)}
    assert sweep_from_text(field, "energy, min(1, 2)") == {"values": ["energy", "min(1, 2)"]}


def test_a_course_is_laid_out_and_previewed(page, user):
    assert "task.course" not in page.form.rows
    user.choose(page.form.rows["task.obstacle"].editor, "course")
    assert "has no pieces" in page.form.rows["task.obstacle"].note.text()
    for _ in range(3):
        page.form.rows["task.course"].editor.add.click()
    table = page.form.rows["task.course"].editor
    table.removers[0].click()
    user.choose(table.cells[0]["kind"], "trench")
    user.type(table.cells[1]["height"], "x")
    assert "height" in page.form.rows["task.course"].note.text()
    user.type(table.cells[1]["height"], "0,5")
    task = page.plan.design().treatments[0].task
    assert [(piece.kind, piece.position, piece.height) for piece in task.course] == [
        ("trench", 1, 1),
        ("wall", 1.4, 0.5),
    ]
    assert task.ground(previewed(page, user).frames["knobs"][0]).height_at(1) < 0


def test_conditions_and_tests_reach_the_design(page, user):
    table = page.form.rows["conditions"].editor
    user.click(table.add)
    user.choose(table.cells[0]["knob"], "One motor")

    def answer(dialog):
        dialog.each_obstacle.click()
        dialog.remove.click()
        dialog.add.click()
        user.type(dialog.rows["name"].editor, "Tall")
        user.type(dialog.rows["max_wall"].editor, "2")
        dialog.accept()
        assert "Tallest obstacle is 2" in dialog.problem.text()
        user.type(dialog.rows["max_wall"].editor, "0.2")
        dialog.rows["conditions"].editor.add.click()

    user.expect(answer)
    user.click(page.tests)
    design = Design.from_toml(page.plan.design().to_toml())
    assert [each.describe() for each in design.treatments[0].conditions] == ["motor_* 0 in 20% of cases"]
    assert [test.describe() for test in design.tests[-2:]] == ["obstacle slope", "max_wall 0.2, friction 0 to 4"]
    assert page.tests.text() == "Further tests (6)…"


def test_results_adds_tests_to_a_finished_study(window, user, tmp_path):
    window.show_study(study := tiny.finished(tmp_path / "done.study"), "results")
    user.wait(window.results.tests.isEnabled)
    user.expect(lambda dialog: dialog.each_obstacle.click())
    user.click(window.results.tests)
    user.wait(lambda: window.results.sheet.figure.drawn and window.results.exhibit.key == "transfer")
    assert len(study.tests()) == 6
    assert window.results.list.count() > 6 + 5
