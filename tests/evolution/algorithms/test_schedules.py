from math import pi

import pytest

from evolution.algorithms.moment import Moment
from evolution.algorithms.schedules import Schedule
from sim.tasks.quadruped.task import WallTask

WALL, BOTH = WallTask(), WallTask(goal="both")


def cases(schedule, generation, task=WALL):
    return Schedule.model_validate(schedule).cases(task, Moment(1, 1, generation, 1_001))


def millimetres(schedule, generation):
    return [round(1_000 * case.at_start()["wall_height"]) for case in cases(schedule, generation)]


@pytest.mark.parametrize("kind", Schedule.members())
def test_a_schedule_gives_as_many_different_valid_cases_as_it_says(kind):
    for generation in (1, 2, 500, 1_001, 5_000):
        chosen = cases(kind, generation, BOTH)
        assert len(set(chosen)) == len(chosen) == Schedule.model_validate(kind).size(BOTH)
        assert set(chosen) <= set(BOTH.graded_cases()) or kind == "seeds"
        assert chosen == cases(kind, generation, BOTH)


@pytest.mark.parametrize(
    ("kind", "heights"),
    [
        ("direct", {1: 100, 77: 100}),
        ("oscillating", {1: 1, 26: 50, 51: 100, 76: 50, 101: 1, 4_951: 100}),
        ("ramp", {1: 1, 501: 50, 1_001: 100, 3_000: 100}),
        ("growing-wave", {51: 5, 101: 1, 551: 55, 1_051: 100}),
    ],
)
def test_a_curve_sets_the_wall(kind, heights):
    assert {generation: millimetres(kind, generation)[0] for generation in heights} == heights


def test_comprehensive_and_random_cover_every_wall():
    assert millimetres("comprehensive", 3) == list(range(1, 101))
    assert {height for generation in range(1, 300) for height in millimetres("random", generation)} == set(
        range(1, 101)
    )


def test_held_cases_change_only_when_their_time_is_up():
    assert millimetres("held", 1) == millimetres("held", 50) != millimetres("held", 51) == millimetres("held", 100)


def test_spread_takes_one_wall_from_each_fifth():
    assert all([(height - 1) // 20 for height in millimetres("spread", g)] == [0, 1, 2, 3, 4] for g in range(1, 40))


@pytest.mark.parametrize(("generation", "lowest"), [(1, 1), (501, 41), (1_001, 81), (9_000, 81)])
def test_the_window_slides_and_then_stays(generation, lowest):
    assert sorted(millimetres({"kind": "window", "count": 20}, generation)) == list(range(lowest, lowest + 20))


def test_jitter_gives_new_starts_that_validation_and_tests_never_use():
    seeds = [case.seed for g in (1, 2) for case in cases({"kind": "comprehensive", "jitter": True}, g)]
    assert len(set(seeds) - {case.seed for case in WALL.validation_cases() + WALL.test_cases()} - {None}) == 200
    assert millimetres({"kind": "random", "jitter": True}, 4) == millimetres("random", 4)


def test_the_turn_task_has_the_authors_bearings_and_no_wall():
    starts = [case.at_start() for case in WallTask(goal="turn").graded_cases()]
    assert sorted(start.pop("bearing") for start in starts) == pytest.approx(
        [pi * e / 100 - pi / 2 for e in range(100)]
    )
    assert not any(starts)


def test_goals_are_shared_evenly_or_flipped():
    def turns(schedule):
        return [sum("bearing" in case.at_start() for case in cases(schedule, g, BOTH)) for g in range(1, 7)]

    assert turns({"kind": "even", "count": 6}) == [3] * 6
    assert turns("even") == [3, 2] * 3
    assert turns({"kind": "flipping", "hold": 2}) == [0, 0, 5, 5, 0, 0]


def test_a_window_that_slides_quickly_then_stays_on_the_tallest_walls():
    window = {"kind": "window", "count": 10, "width": 10, "slide": 0.2}
    lowest = [min(case.at_start()["wall_height"] for case in cases(window, g)) for g in (1, 101, 201, 1001)]
    assert lowest == [0.001, 0.046, 0.091, 0.091]
