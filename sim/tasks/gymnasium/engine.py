"""Steps the real environment."""

import os
from functools import partial
from math import inf
from typing import Any

from gymnasium import spaces
from gymnasium.error import DependencyNotInstalled

from sim.engines.python.engine import PythonEngine
from sim.engines.python.episode import Episode
from sim.errors import UserError
from sim.tasks.gymnasium.environments import actor_for, find_spec, make
from sim.tasks.gymnasium.task import GymnasiumTask, look_at


class GymnasiumEngine(PythonEngine):
    task: GymnasiumTask

    def require(self) -> None:
        """The spec travels with the engine, so a worker can make what only this process has registered."""
        task = self.task
        self.spec, found = find_spec(task.id), look_at(task.id, task.options)
        if (found.observations, found.actions) != (task.spaces.observations, task.spaces.actions):
            raise UserError(f"{task.id} has other observations or actions here than when these settings were saved.")

    def play(self, episode: Episode, pictures: bool) -> str:
        """Each episode has a new environment, because some carry state through `reset`, as Box2D's worlds do."""
        task = self.task
        with make(self.spec, task.options, task.max_steps, pictures and self._can_draw()) as environment:
            space, (_, action_of) = environment.observation_space, actor_for(environment.action_space)
            flat = isinstance(space, spaces.Box) and len(space.shape) == 1
            paint = partial(_picture, environment)
            observation, _ = environment.reset(seed=episode.seed)
            terminated = truncated = False
            while not (terminated or truncated):
                episode.draw(paint)
                outputs = episode.act(observation if flat else spaces.flatten(space, observation))
                observation, reward, terminated, truncated, _ = environment.step(action_of(outputs))
                episode.fitness += float(reward)
            episode.draw(paint)
        enough = inf if self.spec.reward_threshold is None else self.spec.reward_threshold
        return "solved" if episode.fitness >= enough else "terminated" if terminated else "timed out"

    def _can_draw(self) -> bool:
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # pygame is to draw in memory, and open no window
        with make(self.spec, self.task.options, 1) as environment:
            return "rgb_array" in environment.metadata.get("render_modes", ())


def _picture(environment: Any) -> Any:
    try:
        return environment.render() if environment.render_mode else None
    except DependencyNotInstalled:
        return None
