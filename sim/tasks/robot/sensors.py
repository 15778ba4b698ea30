"""What a controller senses: each sensor's name, and the field of the world that it is copied from."""

from math import inf
from typing import NamedTuple

from sim.tasks.robot.model.anatomy import Anatomy

GROUND_AHEAD = (0.1, 0.25, 0.5, 0.8)  # m from the trunk, for a robot whose scale is 1
CLOCK_RATE = 1.5  # Hz


class Sensor(NamedTuple):
    name: str
    field: str  # of the world
    item: int
    limit: float = inf
    usual: tuple[float, float] = (0.0, 1.0)  # its mean and spread


def gymnasium_sensors(anatomy: Anatomy, top_speed: float) -> list[Sensor]:
    """Every position but the place on the floor, and then every speed."""
    hidden = 2 if anatomy.root == "free" else 1
    positions = [Sensor(name, "qpos", i, inf, (anatomy.rest[i], 0.4)) for i, name in enumerate(anatomy.positions)]
    return positions[hidden:] + [
        Sensor(f"{name} speed", "qvel", i, top_speed, (0, 3)) for i, name in enumerate(anatomy.speeds)
    ]


def own_sensors(anatomy: Anatomy) -> list[Sensor]:
    """None depends on where the robot is, or which way it faces."""
    linear, angular = ("xz", "y") if anatomy.root == "planar" else ("xyz", "xyz")
    return [
        Sensor("sine", "clock", 0, inf, (0, 0.7)),
        Sensor("cosine", "clock", 1, inf, (0, 0.7)),
        Sensor("height", "clearance", 0, inf, (anatomy.height, 0.2 * anatomy.length)),
        *(Sensor(f"up {axis}", "up", "xyz".index(axis), inf, (axis == "z", 0.3)) for axis in linear),
        *(Sensor(f"trunk speed {axis}", "own_velocity", "xyz".index(axis)) for axis in linear),
        *(Sensor(f"trunk spin {axis}", "own_spin", "xyz".index(axis), inf, (0, 2)) for axis in angular),
        *(Sensor(j.name, "qpos", j.position, inf, (anatomy.rest[j.position], 0.4)) for j in anatomy.joints),
        *(Sensor(f"{joint.name} speed", "qvel", joint.speed, inf, (0, 3)) for joint in anatomy.joints),
    ]


def goal_sensors(anatomy: Anatomy) -> list[Sensor]:
    """The cosine and sine of the goal's bearing from the trunk."""
    ahead, left = Sensor("goal ahead", "heading", 0, inf, (0.8, 0.4)), Sensor("goal left", "heading", 1, inf, (0, 0.4))
    return [] if anatomy.root == "planar" else [ahead, left]


def foot_sensors(anatomy: Anatomy) -> list[Sensor]:
    return [Sensor(f"{foot.name} contact", "feet", i, inf, (0.5, 0.5)) for i, foot in enumerate(anatomy.feet)]


def ground_sensors(scale: float) -> list[Sensor]:
    return [Sensor(f"ground {i + 1}", "ground", i, inf, (0, 0.05 * scale)) for i in range(len(GROUND_AHEAD))]
