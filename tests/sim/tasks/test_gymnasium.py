import sys

import gymnasium
import numpy as np
import pytest

from evolution import api
from sim.cases import Case
from sim.networks.shapes import Linear
from sim.parsing import parse
from sim.task import Task


def task_of(name, **settings):
    return parse(Task, {"kind": "gymnasium", "id": name, **settings})


@pytest.mark.parametrize(
    "name", ["CartPole-v1", "Pendulum-v1", "FrozenLake-v1", "Blackjack-v1", "LunarLanderContinuous-v3"]
)
def test_an_episode_is_the_environments_own(name):
    task, network = task_of(name, steps=40), Linear(bias=False)
    weights = np.random.default_rng(0).normal(size=(len(task.sensors), len(task.actuators))).astype(np.float32)
    scores = task.evaluate(network, [weights.ravel()], [Case(seed=seed) for seed in range(3)])
    for seed in range(3):
        environment = gymnasium.make(name, max_episode_steps=40)
        (seen, _), space, rewards, over = environment.reset(seed=seed), environment.action_space, [], False
        while not over:
            outputs = gymnasium.spaces.flatten(environment.observation_space, seen).astype(np.float32) @ weights
            action = int(outputs.argmax()) if task.spaces.discrete else outputs.clip(space.low, space.high)
            seen, reward, terminated, truncated, _ = environment.step(action)
            rewards.append(reward)
            over = terminated or truncated
        assert (scores.fitness[0, seed], scores.steps[0, seed]) == pytest.approx((sum(rewards), len(rewards)), abs=0.01)


def test_a_pole_is_learnt_stops_at_its_target_and_is_replayed_perturbed_and_reported(tmp_path):
    treatment = api.Treatment(task={"kind": "gymnasium", "steps": 100}, algorithm="cma-es", target_fitness=100)
    study = api.run(api.Design(treatments=[treatment]), tmp_path / "s.study")
    [run], champion = study.runs(), study.champion(1)
    best = study.history(run)["best_fitness"]
    assert (run.status, best[-1], best[:-1].max(initial=0) < 100) == ("done", 100, True)
    assert api.resume(study, generations=500).runs() == [run]
    replay = api.replay(champion, Case(seed=2), pictures=True)
    assert (replay.fitness, len(replay.pictures)) == (
        api.evaluate(champion, seeds=[2], settings={"steps": 100})["fitness"][0],
        replay.steps + 1,
    )
    assert not api.traces(champion, Case.of(2, dead_sensor=2))["sensors.observation_2"].any()
    assert api.evaluate(champion, knobs={"sensor_noise": 5}, seeds=range(9))["fitness"].mean() < 60
    assert "Champions by treatment" in api.report(study, tmp_path / "report").read_text()


@pytest.mark.parametrize("settings", [{"id": "this:Zen-v0"}, {"id": "this"}, {"options": 'entry_point = "this:s"'}])
def test_a_file_cannot_name_a_module(settings):
    with pytest.raises(api.UserError):
        parse(Task, {"kind": "gymnasium", **settings})
    spaces = {"of": f"{settings.get('id', 'CartPole-v1')} {settings.get('options', '')}"}
    with pytest.raises(api.UserError):
        parse(Task, {"kind": "gymnasium", "spaces": spaces, **settings}).prepare()
    assert "this" not in sys.modules


def test_names_and_options_are_checked():
    assert task_of(" cartpole-V1") == task_of("CartPole-v1")
    assert not task_of("LunarLander-v3", options={"continuous": True}).spaces.discrete
    for name, settings, message in (
        ("Cartpol-v1", {}, 'Did you mean "CartPole-v1"'),
        ("CarRacing-v3", {}, "the limit is 2,000"),
        ("CartPole-v1", {"options": "colour = 3"}, "cannot be made here"),
    ):
        with pytest.raises(api.UserError, match=message):
            task_of(name, **settings)
