"""A Gymnasium environment as a task. `Case(seed=n)` is its episode from `reset(seed=n)`."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import tomli_w
from pydantic import Field, ModelWrapValidatorHandler

from sim.engines.python.task import PythonTask
from sim.errors import UserError
from sim.networks.graph import MAX_NODES
from sim.networks.shapes import Choice
from sim.settings import EVOYARD, Settings, setting
from sim.task import Outcome
from sim.tasks.gymnasium.environments import actor_for, environment_ids, find_spec, make, read_options

USUAL_ID = "CartPole-v1"
USUAL_LIMIT = 1000  # steps, for an environment that has no limit of its own


class Spaces(Settings):
    """What was found out about an environment. A study keeps it, and so opens where that is not installed."""

    of: str = f"{USUAL_ID} "  # its id and options
    observations: int = Field(4, ge=1, le=MAX_NODES)
    actions: int = Field(2, ge=1, le=MAX_NODES)
    discrete: bool = True
    limit: int = Field(500, ge=1)  # steps
    frame_rate: float = Field(50, gt=0, le=10_000)


class GymnasiumTask(PythonTask, kind="gymnasium", title="Gymnasium environment"):
    """Any registered environment. Fitness is its reward."""

    engines = {"python": "sim.tasks.gymnasium.engine:GymnasiumEngine"}
    outcomes = (Outcome("solved", success=True), Outcome("terminated"))
    success_label = "Solved rate"

    id: str = setting(
        USUAL_ID,
        max_length=200,
        source=EVOYARD,
        label="Environment",
        help="Its name in Gymnasium's registry.",
        suggestions=environment_ids,
    )
    options: str = setting(
        "", max_length=2_000, source=EVOYARD, help="Numbers and switches for gymnasium.make, as in continuous = true."
    )
    steps: int = setting(0, ge=0, le=100_000, source=EVOYARD, help="An episode's limit. 0 means the environment's own.")
    spaces: Spaces = Spaces()

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(options := data.get("options"), Mapping):
            data["options"] = ", ".join(tomli_w.dumps(options).splitlines())
        task = super()._from_mapping(data, handler)
        if task.spaces.of == f"{task.id} {task.options}":
            return task
        try:
            name = find_spec(task.id.strip()).id
            return super()._from_mapping(data | {"id": name, "spaces": look_at(name, task.options)}, handler)
        except UserError as error:
            raise ValueError(str(error)) from None

    @property
    def label(self) -> str:
        return f"{self.id} {self.options}".strip()

    @property
    def sensors(self) -> tuple[str, ...]:  # type: ignore[override]
        return _numbered("observation", self.spaces.observations)

    @property
    def actuators(self) -> tuple[str, ...]:  # type: ignore[override]
        return _numbered("action", self.spaces.actions)

    @property
    def choice(self) -> Choice:
        return "largest" if self.spaces.discrete else "none"

    @property
    def max_steps(self) -> int:
        return self.steps or self.spaces.limit

    @property
    def time_step(self) -> float:  # type: ignore[override]
        return 1 / self.spaces.frame_rate

    def stock(self) -> Self:
        return self.replace(steps=0)


@cache
def _numbered(name: str, count: int) -> tuple[str, ...]:
    return tuple(f"{name} {number}" for number in range(count))


def look_at(name: str, options: str) -> Spaces:
    from gymnasium import spaces

    spec = find_spec(name)
    read_options(options)
    limit = spec.max_episode_steps or USUAL_LIMIT
    with make(spec, options, limit) as environment:
        seen, done, rate = (
            environment.observation_space,
            environment.action_space,
            environment.metadata.get("render_fps"),
        )
    if not seen.is_np_flattenable:
        raise UserError(f"{name}'s observations are not a fixed set of numbers, so a network cannot read them.")
    inputs, outputs = int(spaces.flatdim(seen)), actor_for(done)[0]
    if max(inputs, outputs) > MAX_NODES:
        raise UserError(f"{name} has {inputs:,} observations and {outputs:,} actions, but the limit is {MAX_NODES:,}.")
    discrete = isinstance(done, spaces.Discrete)
    of = f"{name} {options}"
    return Spaces(of=of, observations=inputs, actions=outputs, discrete=discrete, limit=limit, frame_rate=rate or 30)
