import pytest
from PySide6.QtCore import Qt

from app.kit.plotting import faded
from app.kit.theme import theme
from app.pages.watch.explain.explainer import Explainer
from tests.evolution.analysis import examples

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def explaining(qtbot):
    explainer = Explainer()
    qtbot.addWidget(explainer)
    explainer.resize(900, 420)
    explainer.show()

    def show(index):
        study = examples.walls()
        explainer.show_run(study.path, study.runs()[index].id)
        qtbot.waitUntil(lambda: not explainer.jobs.busy, timeout=60_000)
        return explainer

    yield show
    explainer.shutdown()


def column(explainer, index):
    model = explainer.table.model()
    return [model.index(row, index).data() for row in range(model.rowCount())]


def test_each_step_drops_whoever_is_outside_the_fuzz_band(qtbot, explaining, pixels):
    explainer = explaining(8)
    events, fitness = explainer.generation.events, explainer.generation.population.fitness
    explainer.number.setValue(1 + next(i for i, event in enumerate(events) if event.steps[0].dropped))
    event = explainer.selection
    assert column(explainer, 0) == [None] * 5
    pool = list(event.pool)
    for place, case in enumerate(event.order[: len(event.steps)]):
        qtbot.mouseClick(explainer.next, LEFT)
        best = fitness[pool, case].max()
        left = [member for member in pool if fitness[member, case] >= 1.004 * best]  # scores are negative
        assert explainer.plot.band.getRegion() == pytest.approx((1.004 * best, best))
        marks = [text and text[-1] for text in column(explainer, place)]
        assert marks == ["✓" if member in left else "✗" if member in pool else None for member in event.pool]
        assert pixels.count(explainer.plot, faded(theme.colours.good, 0.2), 4) > 1000
        pool = left
    qtbot.keyClick(explainer, Qt.Key.Key_Right)
    assert event.winner in pool
    assert f"#{event.winner + 1} " in explainer.words.text()
    qtbot.mouseClick(explainer.back, LEFT)
    assert explainer.stage == len(event.steps)


def test_the_tiebreaks_are_those_that_the_run_recorded(qtbot, explaining):
    explainer, study = explaining(8), examples.walls()
    recorded = study.history(study.runs()[8])["tiebreaks"][-1]
    assert sum(len(event.tied) for event in explainer.generation.events) == recorded > 0
    qtbot.mouseClick(explainer.tiebreak, LEFT)
    number = explainer.number.value()
    for _ in range(4):
        qtbot.mouseClick(explainer.next, LEFT)
    assert explainer.heading.text() == "The tiebreak"
    assert (explaining(8).number.value(), explainer.stage) == (number, 4)  # the reader's place is kept
    qtbot.mouseClick(explainer.next, LEFT)
    assert (explainer.number.value(), explainer.stage) == (number % 16 + 1, 0)


def test_a_double_click_gives_the_episode_behind_a_score(qtbot, explaining):
    explainer = explaining(4)
    at = explainer.table.visualRect(explainer.table.model().index(2, 1)).center()
    with qtbot.waitSignal(explainer.episode_chosen) as chosen:
        qtbot.mouseClick(explainer.table.viewport(), LEFT, pos=at)
        qtbot.mouseDClick(explainer.table.viewport(), LEFT, pos=at)
    (controller, case), event = chosen.args, explainer.selection
    score = explainer.generation.population.fitness[event.pool[2], event.order[1]]
    assert controller.task.replay(controller.network, controller.genome, case).fitness == score


def test_a_run_without_lexicase_says_so(explaining):
    explaining(4)
    explainer = explaining(0)
    assert explainer.notice.isVisible()
    assert "does not use lexicase" in explainer.notice.text()
