"""The lander's masses and joints, and the tolerances of Box2D's solver. Units are SI."""

from math import pi, sqrt

import numpy as np

from sim.tasks.lander.craft import HULL, LEG
from sim.tasks.lander.task import LanderTask

Outline = tuple[tuple[float, float], ...]


def _mass_properties(outline: Outline, density: float) -> tuple[float, float, float]:
    """Mass, the y of its centre, and inertia about that centre, summed over triangles that share the origin."""
    a = np.array(outline)
    b = np.roll(a, -1, axis=0)
    masses = density * (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
    mass = float(masses.sum())
    centre = float(masses @ (a + b)[:, 1] / 3 / mass)
    return mass, centre, float(masses @ (a * a + a * b + b * b).sum(axis=1) / 6 - mass * centre**2)


DT = LanderTask.time_step
HULL_MASS, HULL_CENTRE, HULL_INERTIA = _mass_properties(HULL, density=5)
LEG_MASS, _, LEG_INERTIA = _mass_properties(LEG, density=1)
LEG_HALF_WIDTH, LEG_HALF_LENGTH = LEG[2]
FRICTION = sqrt(0.1 * 0.2)  # the geometric mean of the ground's and a leg's

# A leg's fold is its angle to the hull, positive outward and up. Its motor unfolds it, and so acts as a spring.
FIRST_FOLD = -0.05
OPEN_STOP = 0.4 + FIRST_FOLD  # Gymnasium's limits count from the angle at which the joint is made
FOLDED_STOP = 0.9 + FIRST_FOLD
MOTOR_SPEED = 0.3
MOTOR_IMPULSE = 40 * DT  # the most in one step
HINGE_INERTIA = 1 / (1 / HULL_INERTIA + 1 / LEG_INERTIA)  # what Box2D takes a motor or a stop to be turning

VELOCITY_ITERATIONS = 180
POSITION_ITERATIONS = 60
SLOP = 0.005  # errors this small are left alone
ANGULAR_SLOP = 2 * pi / 180
SKIN = 4 * SLOP  # outlines this near are touching
MAX_CORRECTION = 0.2  # in one position iteration
MAX_ANGULAR_CORRECTION = 8 * pi / 180
MAX_SPEED = 2 / DT
MAX_SPIN = pi / 2 / DT
SLEEP_SPEED = 0.01
SLEEP_SPIN = 2 * pi / 180
SLEEP_TIME = 0.5
