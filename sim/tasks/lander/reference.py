"""The reference engine: the real LunarLander-v3, with the case's knobs applied from outside its `step`."""

from typing import Any

import numpy as np
from Box2D import b2Body
from gymnasium.envs.box2d.lunar_lander import LunarLander

from sim.cases import Case
from sim.tasks.lander.craft import START, place
from sim.tasks.lander.draws import draw
from sim.tasks.lander.task import LanderTask
from sim.tasks.lander.terrain import drawn_heights


class GymnasiumLander:
    def __init__(self, task: LanderTask, case: Case) -> None:
        self.env: Any = _TiltedLander(case.at_start().get("start_angle", 0.0), task)
        self.env.np_random = _CaseGenerator(case)
        self.env.reset()
        self.env.enable_wind = True  # at no power it changes nothing, but its phases keep time
        self.env.wind_idx, self.env.torque_idx = (draw([case], 0, task.windy).phases[0] + 1).tolist()

    def move(self, state: Any) -> None:
        env, hull, knobs = self.env, self.env.lander, state["knobs"]
        env.world.gravity = (0.0, -float(knobs["gravity"]))
        env.wind_power, env.turbulence_power = float(knobs["wind"]), float(knobs["turbulence"])
        power = float(state["power"].sum())  # one thruster fires at a time
        hull.ApplyLinearImpulse = lambda push, *where: b2Body.ApplyLinearImpulse(
            hull, (push[0] * power, push[1] * power), *where
        )
        env.step(int(state["action"]))
        self.write(state)

    def write(self, state: Any) -> None:
        hull, legs = self.env.lander, self.env.legs
        state["poses"] = [(*body.position.tuple, body.angle) for body in (hull, *legs)]
        state["velocity"], state["spin"] = hull.linearVelocity.tuple, hull.angularVelocity
        state["on_ground"] = [leg.ground_contact for leg in legs]
        state["crashed"], state["asleep"] = self.env.game_over, not hull.awake


class _TiltedLander(LunarLander):
    def __init__(self, angle: float, task: LanderTask) -> None:
        super().__init__(None, False, -task.gravity, task.windy, task.wind, task.turbulence)
        self.tilt = angle

    def step(self, action: Any) -> Any:
        """`reset` ends with a step. Turning the craft just before it, legs and all, leaves no jolt in the reward."""
        if self.tilt:
            for body in (self.lander, *self.legs):
                assert body is not None
                position = place(np.subtract(tuple(body.position), START), (*START, self.tilt))
                body.transform = (tuple(position), body.angle + self.tilt)
            self.tilt = 0.0
        return super().step(action)


class _CaseGenerator(np.random.Generator):
    """The stream that the case's seed gives. Only the terrain is drawn as an array, and the case may alter it."""

    def __init__(self, case: Case) -> None:
        super().__init__(np.random.PCG64(case.seed or 0))
        self.case = case

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if size is None:
            return super().uniform(low, high)
        return drawn_heights(self.random(size)[None], [self.case])[0]
