import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sim.cases import Case
from sim.conditions import Condition, knob_choices, under, usual_condition
from sim.task import Task
from sim.tasks.quadruped.task import MOTOR_KNOBS, WallTask

TASK = WallTask()


def drawn(condition, count, seed):
    return under([Condition(**condition)], [Case.of(7, gravity=2)] * count, TASK, np.random.default_rng(seed))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 60), st.floats(0.01, 1), st.integers(0, 99))
def test_a_condition_gets_its_share_of_the_cases_to_within_one(count, share, seed):
    cases = drawn({"knob": "friction", "low": 1, "high": 3, "share": share, "step": 4}, count, seed)
    changes = [change for case in cases for change in case.changes[1:]]
    assert abs(len(changes) - share * count) <= 1
    assert all(change.knob == "friction" and 1 <= change.value <= 3 and change.step == 4 for change in changes)
    assert all((case.seed, case.at_start()) == (7, {"gravity": 2}) for case in cases)


def test_a_lone_case_still_draws_evenly():
    cases = [drawn({"knob": "Motor_*", "low": 0, "high": 0.5, "share": 0.4}, 1, seed)[0] for seed in range(1500)]
    changes = [change for case in cases for change in case.changes[1:]]
    assert stats.binomtest(len(changes), len(cases), 0.4).pvalue > 0.01
    assert stats.kstest([change.value for change in changes], "uniform", (0, 0.5)).pvalue > 0.01
    assert stats.chisquare([sum(each.knob == name for each in changes) for name in MOTOR_KNOBS]).pvalue > 0.01


def test_a_choice_takes_each_whole_value_and_replaces_what_the_case_had():
    assert sorted(c.at_start()["obstacle"] for c in drawn({"knob": "obstacle", "low": 2, "high": 4}, 6, 0)) == [
        *(2, 2, 3, 3, 4, 4)
    ]
    assert [len(case.changes) for case in drawn({"knob": "gravity", "value": 1}, 2, 0)] == [1, 1]


def test_whatever_a_form_starts_from_is_valid():
    for task in map(Task.model_validate, ("wall", "lander")):
        assert set(knob_choices(task)) > set(task.knobs)
        for name in knob_choices(task):
            usual_condition(task, name).check(task)
