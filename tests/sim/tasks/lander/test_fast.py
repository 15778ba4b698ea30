"""The fast engine against Gymnasium. `benchmarks.lander_accuracy` does the same at full scale."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.lander_accuracy import DEMO_PILOT, flight_error, on_both_engines
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.networks.shapes import Lstm, Rnn
from sim.tasks.lander.task import LanderTask
from sim.workers import Workers


@pytest.mark.parametrize(
    "knobs",
    [{}, {"start_angle": -0.8, "thruster_left": 0.35}, {"wind": 15, "turbulence": 1.5, "gravity": 6, "terrain": 3}],
)
def test_the_same_actions_give_the_same_flight_until_first_contact(pilot, knobs):
    assert max(flight_error(pilot, Case.of(seed, **knobs)) for seed in range(8)) < 1e-3


def test_gymnasiums_own_wind_is_followed(pilot):
    windy = Controller("", pilot.task.replace(wind=20, turbulence=2), pilot.network, pilot.genome)
    assert max(flight_error(windy, Case(seed=seed)) for seed in range(4)) < 1e-3


@pytest.mark.parametrize("power", [1, 0.35])
@pytest.mark.parametrize("evolved", [False, True])
def test_rewards_and_outcomes_agree(pilot, evolved, power):
    """With 100 seeds, a true agreement of 95% falls below 91% one time in thirty."""
    pilot = read_controllers(DEMO_PILOT)[0] if evolved else pilot
    real, fast = on_both_engines(pilot, [Case.of(seed, thruster_left=power) for seed in range(100)])
    assert np.mean(real.outcome == fast.outcome) >= 0.91
    assert np.median(abs(real.fitness - fast.fitness)) < 0.5
    assert np.median(abs(real.steps - fast.steps)) <= 3


def test_a_leg_that_slides_onto_the_next_edge_loses_its_flag_as_in_gymnasium(fly):
    frames = fly(Case(seed=142)).frames[126:131]
    assert (frames["poses"][:, 2, 1] < 3.7).all()  # the left leg stands on the pad throughout
    assert not frames["observation"][:, 7].any()


@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 7))
def test_an_episode_does_not_depend_on_its_neighbours(pilot, seed, genomes, cases):
    rng, task = np.random.default_rng(seed), pilot.task.replace(start_angles="stratified", fault_share=0.3)
    pilots = pilot.genome * rng.normal(1, 0.05, (genomes, len(pilot.genome))).astype(np.float32)
    starts = [*task.draw_cases(rng, cases), Case.of(seed, wind=10), Case.of(seed, roughness=2, manual=0)]
    together = task.evaluate(pilot.network, pilots, starts)
    for (row, column), fitness in np.ndenumerate(together.fitness):
        alone = task.replay(pilot.network, pilots[row], starts[column])
        assert (alone.fitness, alone.steps) == (fitness, together.steps[row, column])


def test_threads_change_no_score(pilot):
    task, rng = LanderTask(), np.random.default_rng(0)
    genomes, cases = rng.uniform(-1, 1, (7, 7040)).astype(np.float32), task.draw_cases(rng, 10)
    with Workers(3) as workers:
        threaded = task.evaluate(Lstm(), genomes, cases, workers)
    np.testing.assert_array_equal(threaded.fitness, task.evaluate(Lstm(), genomes, cases).fitness)


def test_the_most_extreme_knobs_never_break_the_physics(pilot):
    rng, task = np.random.default_rng(1), pilot.task
    knobs = [knob for knob in task.world_knobs if knob.name != "manual"]
    extremes = ({knob.name: rng.choice([knob.low, knob.neutral, knob.high]) for knob in knobs} for _ in range(2000))
    cases = [Case.of(seed, manual=seed % 5 - 1, **values) for seed, values in enumerate(extremes)]
    assert task.evaluate(pilot.network, [pilot.genome], cases).outcome.max() < len(task.outcomes) - 1


def test_an_overflowing_network_ends_as_diverged_with_a_finite_score(pilot, engine):
    task = LanderTask(engine=engine)
    scores = task.evaluate(Rnn(activation="relu"), [np.full(1835, 9, np.float32)], [Case(seed=0)])
    assert task.outcomes[scores.outcome.item()].name == "diverged"
    assert scores.fitness.item() == -0.1 * 1000
