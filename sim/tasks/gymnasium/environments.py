"""Finds and makes environments. Only what is registered is made: an id never causes an import of its own."""

import re
import tomllib
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.errors import UserError
from sim.settings import nearest

Actor = Callable[[np.ndarray], Any]  # from the network's outputs to an action


def environment_ids() -> list[str]:
    import gymnasium

    return sorted(gymnasium.registry)


def find_spec(name: str) -> Any:
    import gymnasium

    ids = {known.lower(): known for known in environment_ids()}
    if (found := name if name in gymnasium.registry else ids.get(name.lower())) is None:
        raise UserError(
            f'Gymnasium has no environment "{name}". Did you mean "{ids[nearest(name, list(ids))]}"? For one from '
            "another package, load a plug-in that imports or registers it."
        )
    return gymnasium.registry[found]


def read_options(text: str) -> dict[str, Any]:
    """Text is refused, because environments take it as the name of a file or a module."""
    try:
        options = tomllib.loads(f"options = {{{text}}}")["options"]
    except (ValueError, RecursionError):
        options = None
    if options is None or not all(isinstance(value, int | float) for value in options.values()):
        raise UserError(f"options is {text!r:.60}, but must be numbers and switches, as in continuous = true, g = 9.")
    if ours := options.keys() & {"max_episode_steps", "disable_env_checker", "render_mode"}:
        raise UserError(f"options cannot set {min(ours)}. The limit of an episode is the task's steps.")
    return options


def make(spec: Any, options: str, steps: int, pictures: bool = False) -> Any:
    import gymnasium

    keywords = read_options(options) | ({"render_mode": "rgb_array"} if pictures else {})
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(spec, max_episode_steps=steps, disable_env_checker=True, **keywords)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError, AssertionError) as error:
        reason = re.sub(r" was raised from the environment creator.*", "", str(error), flags=re.DOTALL)
        raise UserError(f"{spec.id} cannot be made here: {reason.rstrip('.')}.") from None


def actor_for(space: Any) -> tuple[int, Actor]:
    """How many outputs an action needs, and how they become one."""
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        return int(space.n), lambda outputs: int(space.start + outputs.argmax())
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
        return low.size, lambda outputs: np.minimum(np.maximum(outputs.reshape(low.shape), low), high).astype(low.dtype)
    if isinstance(space, spaces.MultiBinary):
        return int(np.prod(space.shape)), lambda outputs: (outputs > 0).reshape(space.shape).astype(space.dtype)
    if isinstance(space, spaces.MultiDiscrete):
        ends = space.nvec.ravel().cumsum()

        def largest_of_each(outputs: np.ndarray) -> np.ndarray:
            return space.start + np.reshape([part.argmax() for part in np.split(outputs, ends[:-1])], space.shape)

        return int(ends[-1]), largest_of_each
    raise UserError(
        f"Its actions are a {type(space).__name__}, but must be Discrete, Box, MultiDiscrete or MultiBinary."
    )
