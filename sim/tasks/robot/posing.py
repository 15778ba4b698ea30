"""What follows from a robot's recorded poses, whichever engine recorded them: its contacts, and its limbs."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.tasks.robot.model.anatomy import distinct, driven_joint
from sim.tasks.robot.model.compiling import compile_scene, library
from sim.tasks.robot.task import RobotTask
from sim.terrain.ground import Ground

LONGEST_LIMB = 4  # motors; a longer one is cut into several
SUNK = 1e-4  # m: a contact's point is this far into the ground, so that rounding leaves none above it


def ground_contacts(model: Any, data: Any) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The points on whatever is fixed that something touches, and the body that touches each."""
    contacts = data.contact
    first, second = model.body_weldid[model.geom_bodyid[contacts.geom]].T
    to_ground = np.where(first == 0, -1, 1) * (contacts.dist / 2 + SUNK)
    points = contacts.pos + contacts.frame[:, :3] * to_ground[:, None]
    kept = (contacts.exclude == 0) & ((first == 0) | (second == 0))
    return points[kept], (first + second)[kept]


class Poser:
    """Puts a robot in one pose after another. Each thread needs its own."""

    def __init__(self, task: RobotTask) -> None:
        self._source = task.whole_source
        self._ground: Ground | None = None

    def pose(self, qpos: NDArray[np.floating], ground: Ground) -> None:
        if ground != self._ground:
            self.model = compile_scene(self._source, ground.floor, tuple(ground.blocks))
            self.data, self._ground = library().MjData(self.model), ground
        self.data.qpos = qpos
        library().mj_kinematics(self.model, self.data)

    def contacts(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        library().mj_collision(self.model, self.data)
        return ground_contacts(self.model, self.data)

    def footfalls(self, recorded: dict[int, float]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The contacts, made to agree with what the engine recorded of each foot, which was a physics step earlier."""
        assert self._ground
        points, bodies = self.contacts()
        kept = [index for index, body in enumerate(bodies.tolist()) if recorded.get(body, 1)]
        lifted = [body for body, touched in recorded.items() if touched and body not in bodies.tolist()]
        under = [(x, y, self._ground.height_at(x, y) - SUNK) for x, y, _ in self.data.xipos[lifted].tolist()]
        return np.vstack((points[kept], *under)), np.array([*bodies[kept], *lifted], np.int64)


@lru_cache(maxsize=64)
def limbs_of(task: RobotTask) -> dict[str, list[int]]:
    """The motors of each unbranched chain of bodies, by the words that their names share, or else by its ends."""
    model, trunk = task.mj_model, task.anatomy.trunk
    welds, chains = model.body_weldid, dict[int, list[int]]()
    parents = welds[model.body_parentid]
    branches = np.bincount(parents[np.unique(welds)], minlength=model.nbody)
    for motor in range(model.nu):
        body = int(model.jnt_bodyid[joint]) if (joint := driven_joint(model, motor)) >= 0 else 0
        while body and parents[body] not in (0, trunk) and branches[parents[body]] == 1:
            body = int(parents[body])
        chains.setdefault(body, []).append(motor)
    limbs = [chain[i : i + LONGEST_LIMB] for chain in chains.values() for i in range(0, len(chain), LONGEST_LIMB)]
    motors = [[task.actuators[motor].replace("_", " ").removesuffix(" joint") for motor in limb] for limb in limbs]
    names = [
        " ".join(word for word in first.split() if all(word in other.split() for other in others))
        for first, *others in motors
    ]
    if not all(name and not name.isdigit() for name in names) or len(set(names)) < len(names):
        names = [" to ".join(dict.fromkeys((each[0], each[-1]))) for each in motors]
    return dict(zip(distinct(names), limbs, strict=True))
