"""Random robots that use everything the fast engine has, for comparing it with MuJoCo."""

from typing import Any

import numpy as np

from sim.tasks.robot.model.reading import source_of_text
from sim.tasks.robot.task import RobotTask

ROOTS = {
    "free": '<joint type="free" damping="{damping}" armature="{armature}"/>',
    "planar": '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1" ref="0.3"/><joint axis="0 1 0"/>',
    "other": '<joint type="slide" axis="1 .2 0" damping="1"/><joint axis="0 .3 1"/><joint type="slide" axis="0 0 1"/>'
    '<joint axis="0 1 0" pos=".05 0 0"/>',
}


def random_robot(
    seed: int, root: str, integrator: str, shapes: tuple[str, ...] = ("sphere", "capsule", "box"), **settings: Any
) -> RobotTask:
    text = _Tree(np.random.default_rng(seed), root, shapes).mjcf(integrator)
    name = f"tree-{seed}.xml"
    return RobotTask(model=name, source=source_of_text(text, name), max_tilt=180, **settings)


def _element(tag: str, inside: str = "", **attributes: Any) -> str:
    words = (f'{key}="{" ".join(map(str, np.ravel(value)))}"' for key, value in attributes.items())
    return f"<{tag} {' '.join(words)}>{inside}</{tag}>"


class _Tree:
    def __init__(self, rng: np.random.Generator, root: str, shapes: tuple[str, ...]) -> None:
        self.rng, self.root, self.shapes, self.flat = rng, root, shapes, root == "planar"
        self.motors: list[str] = []
        self.joints = 0

    def mjcf(self, integrator: str) -> str:
        rng = self.rng
        fittings = ROOTS[self.root].format(damping=rng.choice([0, 0.5]), armature=rng.choice([0, 0.05]))
        limbs = "".join(self._body(int(rng.integers(1, 4)), True) for _ in range(rng.integers(1, 5)))
        turn = {} if self.flat else {"quat": rng.normal(size=4)}
        trunk = _element("body", fittings + self._geom() + limbs, pos=(0.1, 0.05, 0.45), **turn)
        floor = _element("geom", type="plane", size=(1, 1, 1), conaffinity=1, friction=0.5, **self._softness(""))
        option = _element(
            "option",
            integrator=integrator,
            timestep=0.004,
            impratio=rng.choice([1, 3]),
            gravity=(rng.choice([0, 1]), 0, -9),
        )
        parts = option, _element("worldbody", floor + trunk), _element("actuator", "".join(self.motors))
        return f'<mujoco><compiler angle="radian"/>{"".join(parts)}</mujoco>'

    def _maybe(self, **attributes: Any) -> dict[str, Any]:
        return attributes if self.rng.random() < 0.4 else {}

    def _turn(self) -> dict[str, Any]:
        return {"euler": (0, self.rng.uniform(-3, 3), 0)} if self.flat else {"quat": self.rng.normal(size=4)}

    def _softness(self, suffix: str) -> dict[str, Any]:
        rng = self.rng
        solimp = (rng.uniform(0, 0.9), rng.uniform(0.8, 0.98), rng.uniform(0.001, 0.03), rng.uniform(0.2, 0.8))
        solref = (rng.uniform(0.005, 0.04), rng.uniform(0.7, 1.3)) if rng.random() < 0.8 else (-3000, -80)
        shape = {f"solimp{suffix}": (*solimp, 2 if suffix == "" else rng.choice([1, 2]))}
        return self._maybe(**shape) | self._maybe(**{f"solref{suffix}": solref}) | self._maybe(margin=0.005)

    def _body(self, depth: int, jointed: bool) -> str:
        rng = self.rng
        joints = "".join(self._joint() for _ in range(rng.choice([int(jointed), 1, 1, 2])) if self.joints < 26)
        children = "".join(self._body(depth - 1, False) for _ in range(rng.choice([1, 1, 2]) * (depth > 1)))
        return _element("body", joints + self._geom() + children, pos=self._step(0.2), **self._turn())

    def _step(self, length: float) -> np.ndarray:
        way = self.rng.normal(size=3) * (1, 0.1 if self.flat else 1, 1)
        return way * length / np.linalg.norm(way)

    def _geom(self) -> str:
        rng, kind = self.rng, self.rng.choice(self.shapes)
        size = (
            rng.uniform(0.03, 0.06, {"sphere": 1, "capsule": 2, "box": 3}[kind])
            * (1, 2, 1)[: 2 * (kind == "capsule") or 1]
        )
        bits = (1, 0) if kind == "box" else (3, 2 * rng.integers(2))
        return _element(
            "geom",
            type=kind,
            size=size,
            pos=self._step(0.04),
            contype=bits[0],
            conaffinity=bits[1],
            condim=rng.choice([1, 3, 3]),
            friction=rng.uniform(0.2, 1.5),
            priority=rng.choice([0, 0, 1]),
            **self._turn(),
            **self._softness(""),
            **self._maybe(gap=0.003),
        )

    def _joint(self) -> str:
        rng, name = self.rng, f"joint{self.joints}"
        slides, self.joints = not self.flat and rng.random() < 0.2, self.joints + 1
        for _ in range(rng.choice([0, 1, 1, 2]) if self.motors else 1):
            if rng.random() < 0.5:
                motor = {"gear": rng.choice([-3, 2]), "ctrlrange": (-1, 0.8)}
            else:
                motor = {"kp": 8, "kv": rng.choice([0, 0.3]), "ctrlrange": (-0.6, 0.6), **self._maybe(gear=1.5)}
            tag = "position" if "kp" in motor else "motor"
            self.motors.append(_element(tag, joint=name, **motor, **self._maybe(forcerange=(-2, 0.7))))
        return _element(
            "joint",
            name=name,
            type="slide" if slides else "hinge",
            axis=(0, rng.choice([-1, 1]), 0) if self.flat else rng.normal(size=3),
            pos=self._step(0.03),
            armature=rng.uniform(0.01, 0.05),
            damping=rng.uniform(0, 0.5),
            **({"range": (-0.05, 0.05)} if slides else self._maybe(range=(-0.3, 0.5), ref=0.1)),
            **self._maybe(stiffness=3, springref=0.2),
            **self._maybe(actuatorfrcrange=(-1.5, 2.5)),
            **self._softness("limit"),
        )
